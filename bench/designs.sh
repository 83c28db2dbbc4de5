#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The CPU time of a permutation under each design, beside PFC, DCQCN and ECMP; and that of
# "rocelab why" on what the run stored.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bench.sh"
source "$(dirname "$0")/lib/run_cost.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# designs LEAVES SPINES HOSTS: 400 MB in all.
designs()
{
	local fabric=("$@" $((400000000 / SCALE / $3))) design plain

	permutation "${fabric[@]}"
	plain=$cpu_s
	for design in recovery=selective balance={spray,flowlet,global}; do
		permutation "${fabric[@]}" --set "$design"
		figure "$3 hosts: $design / the default" "$cpu_s / $plain" x
	done

	permutation "${fabric[@]}" --out "$scratch/$3"
	time_rocelab "$3 hosts: why" why "$scratch/$3"
}

designs 4 4 16
designs 8 8 128
