#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# 32 senders each send 1 MB to one receiver at once.
#
# engines: sim
# timeout: 300

source "$(dirname "$0")/lib/qdisc.sh"

SENDERS=32

megabyte_each()
{
	ports "$@"
	apply
	incast "$SENDERS" h33 count=680
	run_traffic
}

wide_incast()
{
	local n needed

	star 33
	megabyte_each
	expect_intact "${flows[@]}"
	expect_lossless sw
	expect_drained sw
	for ((n = 1; n <= SENDERS; n++)); do
		counter "sw:h$n.3.pause_tx" '>' 0
		expect_near "f$n's end" "${got[f$n.last]}" "$SENDERS * 680 * 123040" 5
	done
	sum sw 3.watchdog_events == 0
	result "every sender is paused, nothing drops, the link stays full and the pool ends empty"

	needed=${port[sw:h1.pool.reserved]}
	try_tc sw qdisc change dev h1 root lossless pool $((needed - 1))
	expect "tc's status" "$status" '!=' 0
	expect_match "tc's message" "$said" "pool $((needed - 1)) .* $needed "
	result "a pool too small for the ports' headroom is refused, with the size needed"

	lossless sw:h1 pool "$needed" clear peaks
	megabyte_each
	expect_intact "${flows[@]}"
	expect_lossless sw
	expect_drained sw
	counter sw:h1.pool.peak '<=' "$needed"
	result "a pool of just that size is lossless"

	lossless sw:h1 pool auto
	megabyte_each prio-pfc all:off
	count_lost
	read_ports sw
	expect lost "$lost" '>' 0
	counter sw:h33.3.drops == "$lost"
	expect_drained sw
	result "control: without PFC it drops"
}

require_virtual_time
run_cases wide_incast
