#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rxe with DCQCN on and nothing congested, beside stock rxe with only the namespace fix: goodput
# and small messages for each second of the host's CPU, and the cost of many queue pairs.

source "$(dirname "$0")/lib/bench.sh"

# compare NAME STRETCH WORK UNIT
compare()
{
	figure "$1: stock" "$3 / ${cpu_ns[stock/$2]}" "$4"
	figure "$1: ours" "$3 / ${cpu_ns[ours/$2]}" "$4"
	figure "$1: ours / stock" "${cpu_ns[stock/$2]} / ${cpu_ns[ours/$2]}" x
}

# in_engine ENGINE MEGABYTES MESSAGES
in_engine()
{
	local bytes=$(($2 * 1000000 / SCALE)) messages=$(($3 / SCALE))

	measure_guest "$1" bash "$(dirname "$0")/lib/rxe.sh" "build/baseline/$1/rdma_rxe.ko" \
		"$bytes" "$messages"
	compare "$1, 64 KB writes" large "$bytes * 8000" "Mbit/CPU s"
	compare "$1, 64-byte writes" small "$messages * 1e9" "1/CPU s"
	figure "$1, 4 KB writes: cost at 10,000 QPs / at 16" \
		"${cpu_ns[ours/10000]} / ${cpu_ns[ours/16]}" x
}

for engine in ${ENGINE:-vm sim}; do
	if [[ $engine == vm ]]; then
		in_engine vm 200 100000
	else
		in_engine sim 2000 500000
	fi
done
