#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Time and memory to have a fabric ready, up to 4,096 hosts, and the cost of a packet as the
# fabric grows. "Ready" is a whole run in which each host sends one packet.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/bench.sh"
source "$(dirname "$0")/lib/run_cost.sh"

declare -A ready_s hop_ns

# ready LEAVES SPINES HOSTS
ready()
{
	permutation "$@" 1024
	ready_s[$3]=$cpu_s
	figure "$3 hosts: ready in" "$wall_s" s
	figure "$3 hosts: memory" "$memory / 2^20" MiB
}

# traffic LEAVES SPINES HOSTS: 2 GB in all, less the set-up that was measured before.
traffic()
{
	permutation "$@" $((2048000000 / SCALE / $3))
	hop_ns[$3]="(($cpu_s - ${ready_s[$3]}) * 1e9 / $hops)"
	figure "$3 hosts: a packet-hop" "${hop_ns[$3]}" ns
}

large=$((1024 / SCALE)) largest=$((4096 / SCALE)) leaves=$((64 / SCALE + (SCALE > 32)))
ready 4 4 16
ready 8 8 128
ready "$leaves" 32 "$large"
traffic 4 4 16
traffic "$leaves" 32 "$large"
figure "a packet-hop at $large hosts / at 16" "${hop_ns[$large]} / ${hop_ns[16]}" x

permutation "$leaves" 32 "$largest" $((1000000 / SCALE))
figure "$largest hosts carrying a permutation: time" "$wall_s" s
figure "$largest hosts carrying a permutation: memory" "$memory / 2^20" MiB
