#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Two guests, joined by an emulated cable between their virtio NICs, pause each other.
#
# turn: alone
# timeout: 240

source "$(dirname "$0")/../selftests/lib/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
declare -A seen

for end in 1 2; do
	"${ROCELAB:-build/rocelab}" guest --timeout 200 --cable "$scratch/cable" -- \
		bash "$(dirname "$0")/cable/end.sh" >"$scratch/$end" &
	pids[end]=$!
done
for end in 1 2; do
	check "guest $end" wait "${pids[end]}"
	note "$(<"$scratch/$end")"
	while read -r key value; do
		seen[$end.$key]=$value
	done <"$scratch/$end"
done

for end in 1 2; do
	peer=$((3 - end))
	expect "XOFFs sent by $end" "${seen[$end.3.pause_tx]}" '>' 0
	expect "XOFFs received by $peer" "${seen[$peer.3.pause_rx]}" == \
		"${seen[$end.3.pause_tx]}"
	expect "$peer's pause" "${seen[$peer.3.paused_ns]}" '>' 0
	expect "frames that $end got" "${seen[$end.3.rx_packets]}" == "${seen[$peer.3.packets]}"
	expect "$end's drops" "${seen[$end.3.rx_drops]}" == 0
done
result "each guest's slow NIC pauses the other, and nothing is lost"

for end in 1 2; do
	expect "$end's drops without PFC" "${seen[$end.0.rx_drops]}" '>' 0
done
result "control: on a lossy priority both drop"
finish
