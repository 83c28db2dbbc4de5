#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What default telemetry adds to a run's CPU time, how much it writes, and what the report costs.

source "$(dirname "$0")/lib/bench.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# timed COMMAND...: set $seconds to its CPU time. Findings and failed assertions are no error.
timed()
{
	local TIMEFORMAT='(%U + %S)'

	seconds=$({ time "$@" >/dev/null 2>"$scratch/errors"; } 2>&1) || (($? == 1)) ||
		{ cat "$scratch/errors" >&2; exit 1; }
}

# measure NAME RUN-ARGUMENTS...
measure()
{
	local plain

	timed "$ROCELAB" run "${@:2}"
	plain=$seconds
	timed "$ROCELAB" run "${@:2}" --telemetry "$scratch/stream"
	figure "$1: with telemetry / without" "$seconds / $plain" x
	figure "$1: telemetry" "$(stat -c %s "$scratch/stream") / 1e6" MB

	timed "$ROCELAB" run "${@:2}" --out "$scratch/out"
	timed "$ROCELAB" report "$scratch/out"
	figure "$1: CPU for the report" "$seconds" s
	figure "$1: report" "$(stat -c %s "$scratch/out/report.html") / 1e3" kB
}

# fabric LEAVES SPINES HOSTS BYTES
fabric()
{
	measure "$3 hosts" permutation --set "traffic.0.size=$4" \
		--set "topology={kind: leaf-spine, leaves: $1, spines: $2, hosts: $3, rate: 100G}"
}

measure "incast" incast
measure "incast, ten times as long" incast --set "traffic.0.size=$((160000000 / SCALE))"
fabric 8 8 128 $((10000000 / SCALE))
fabric 64 $((1 + 31 / SCALE)) $((64 * (1 + 63 / SCALE))) 256kb
