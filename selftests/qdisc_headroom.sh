#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Headroom holds what is on the cable when a port pauses its peer.
#
#   h1 ---+
#         sw --- h3
#   h2 ---+
#
# engines: vm sim
# timeout: 240

source "$(dirname "$0")/lib/qdisc.sh"

flood_over_1ms()
{
	star 3
	ports delay 1ms prio 3 headroom "$1"
	congestible h3
	apply
	incast 2 h3 count=500
	run_traffic
}

auto_and_zero()
{
	local needed

	flood_over_1ms auto
	expect_same "tc's warning" "$tc_said" ""
	expect_intact "${flows[@]}"
	expect_lossless sw
	needed=${port[sw:h1.options.prios.3.headroom]}
	expect headroom "$needed" '>=' "25000 + 2 * $FRAME"
	counter sw:h1.3.headroom_peak '>' 0
	result "automatic headroom covers a 1 ms cable"
	clean_up

	flood_over_1ms 0
	expect_match "tc's warning" "$tc_said" "Warning.*headroom.* $needed "
	expect_headroom_drops
	result "control: no headroom is accepted with a warning of the size needed, and drops"
}

# headroom_after WORDS...: set $headroom to what sw:h1 has after this change.
headroom_after()
{
	lossless sw:h1 "$@"
	apply
	read_ports sw
	headroom=${port[sw:h1.options.prios.3.headroom]}
}

follows_settings()
{
	local before

	star 1
	lossless_all rate 10gbit
	headroom_after cable 100m
	counter sw:h1.options.delay == 500
	counter sw:h1.options.prios.0.headroom == 0

	before=$headroom
	headroom_after cable 1100m
	expect "the growth for 1 km" "$headroom - $before" == 12500
	before=$headroom
	headroom_after rate 20gbit
	expect "the growth for twice the rate" "$headroom - $before" '>=' 13750
	before=$headroom
	queue_ip sw link set dev h1 mtu 9000
	apply
	read_ports sw
	counter sw:h1.options.prios.3.headroom '>=' "$before + 2 * 7500"

	before=${port[sw:h1.pool.reserved]}
	headroom_after prio-pfc 5:on
	counter sw:h1.options.prios.5.headroom == "$headroom"
	counter sw:h1.pool.reserved '>=' "$before + $headroom"
	headroom_after prio-pfc all:off
	expect "the headroom without PFC" "$headroom" == 0
	result "headroom follows cable, rate, MTU and PFC, and is zero where unused"
}

run_cases auto_and_zero follows_settings
