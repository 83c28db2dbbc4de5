#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Packet-hops for each CPU second of a whole "rocelab run", with PFC and DCQCN on, beside stock rxe
# through tbf on the same star. The baseline's sim kernel has no tuning, and its set-up is free.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bench.sh"
source "$(dirname "$0")/lib/run_cost.sh"

unit="hops/CPU s"
bytes=$((200000000 / SCALE / 1024 * 1024))

ROCELAB=build/untuned/rocelab measure_guest sim bash "$(dirname "$0")/lib/stock_star.sh" \
	build/untuned/baseline/sim/rdma_rxe.ko "$bytes"
baseline="(8 * 2 * $bytes / 1024 * 1e9 / ${cpu_ns[stock]})"
figure "star, 9 hosts: stock rxe and tbf" "$baseline" "$unit"

flows=$(for ((n = 0; n < 8; n++)); do printf '"h%d h%d",' $n $((n + 1)); done)
run_cost incast --set topology.rate=100G --set topology.delay=1us --set mtu=1024 \
	--set "traffic=[{size: $bytes, flows: [$flows]}]"
figure "star, 9 hosts: ours" "$hops / $cpu_s" "$unit"
figure "star, 9 hosts: ours / stock" "$hops / $cpu_s / $baseline" x

permutation 8 8 128 $((10000000 / SCALE)) --set traffic.0.shift=16
figure "leaf-spine, 128 hosts: ours" "$hops / $cpu_s" "$unit"
figure "leaf-spine, 128 hosts: ours / stock on the star" "$hops / $cpu_s / $baseline" x
figure "leaf-spine, 128 hosts: memory" "$memory / 2^20" MiB

run_cost incast
figure "rocelab run incast" "$wall_s" s
