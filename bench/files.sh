#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "rocelab check" and "rocelab import" on large inputs, from start to exit.

source "$(dirname "$0")/lib/bench.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

hosts=$((4096 / SCALE))
flows=$((200000 / SCALE))
large=(permutation --set "topology={kind: leaf-spine, leaves: 64, spines: 32, hosts: $hosts}")

time_rocelab "check, 64 leaves, 32 spines, $hosts hosts" check "${large[@]}"
time_rocelab "check, the same with findings on every port" check --json "${large[@]}" \
	--set ecn=off --set watchdog=off --set switch.prio.3.headroom=0 --set cc=none
time_rocelab "check, the same with shortest paths and each link failing" check "${large[@]}" \
	--set routing=shortest

time_rocelab "export as DOT, $hosts hosts" import --to dot "${large[@]}"
mv "$scratch/out" "$scratch/large.dot"
time_rocelab "import DOT, $hosts hosts" import "$scratch/large.dot"

awk -v n="$flows" 'BEGIN { print n; for (i = 0; i < n; i++) print i % 128, 128 + i % 127, 3, 100, 1000 + i, 2 }' \
	>"$scratch/flows"
time_rocelab "import $flows ns-3 flows" import "$scratch/flows"
