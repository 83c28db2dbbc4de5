#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The classic failures of a lossless fabric, each beside its cure or its absence.
#
# engines: sim
# timeout: 240

source "$(dirname "$0")/lib/qdisc.sh"

#   h1, h2 --- leaf1 --- spine --- leaf2 --- h3, h4
two_tiers()
{
	attach leaf1 h1 h2
	attach leaf2 h3 h4
	trunk leaf1 spine
	trunk leaf2 spine
	route leaf1 spine h3 h4
	route leaf2 spine h1 h2
	route spine leaf1 h1 h2
	route spine leaf2 h3 h4
}

# h1 sends to h3, whose NIC is stuck. h2 and h4 have nothing to do with either.
stuck_nic()
{
	two_tiers
	ports "$@"
	lossless h3:eth0 rx-rate 0bit
	apply
	udp doomed h1 h3 rate=40mbit burst=4 time=2s
	udp bystander h2 h4 rate=20mbit burst=4 time=2s slot=100ms
	run_traffic
	read_ports leaf1 spine leaf2 h2
	arrivals bystander 10 19
}

storm_spreads()
{
	stuck_nic watchdog off
	counter leaf2:h3.3.paused == 1
	counter spine:leaf2.3.paused == 1
	counter leaf1:spine.3.paused == 1
	counter h2:eth0.3.paused == 1
	expect "the bystander's packets in the second second" "$arrivals" == 0
	result "a stuck NIC's storm spreads over two tiers and stops a bystander"
	clean_up

	stuck_nic "${WD[@]}"
	counter leaf2:h3.3.watchdog_events == 1
	sum spine 3.watchdog_events == 0
	sum leaf1 3.watchdog_events == 0
	counter h2:eth0.3.paused == 0
	expect_intact bystander
	expect_near "the bystander's packets in the second second" "$arrivals" 1625 2
	result "the watchdog contains it at the NIC's port"
}

# Each host sends at line rate over two links of the ring s1 -> s2 -> s3 -> s1.
ring()
{
	local n next far

	for n in 1 2 3; do
		attach "s$n" "h$n"
		trunk "s$n" "s$((n % 3 + 1))"
	done
	for n in 1 2 3; do
		next=$((n % 3 + 1))
		far=$((next % 3 + 1))
		route "s$n" "s$next" "h$next" "h$far"
		udp "f$n" "h$n" "h$far" time=1500ms slot=100ms
	done
	flows=(f1 f2 f3)
	ports "$@"
	apply
	run_traffic
}

deadlock()
{
	local each

	ring watchdog off
	for each in "${flows[@]}"; do
		flow "$each.last" '<' "500 * $MS"
	done
	nap 30
	udp lossy h1 h3 tos="$LOSSY" count=100
	run_traffic
	expect_intact lossy
	expect_lossless s1 s2 s3
	for each in s1:s2 s2:s3 s3:s1; do
		counter "$each.3.paused" == 1
		counter "$each.3.egress_bytes" '>' "${port[$each.options.prios.3.xon]}"
	done
	result "a ring deadlocks, and stays so after its senders stop; priority 0 still passes"
	clean_up

	ring "${WD[@]}"
	for each in "${flows[@]}"; do
		flow "$each.last" '>' "600 * $MS"
		flow "$each.gap" '<' "1000 * $MS"
	done
	count_lost
	read_ports s1 s2 s3
	expect lost "$lost" '>' 0
	expect "the watchdog's drops" "${port[s1:s2.3.watchdog_drops]} + \
${port[s2:s3.3.watchdog_drops]} + ${port[s3:s1.3.watchdog_drops]}" == "$lost"
	for each in s1 s2 s3; do
		expect_drained "$each"
	done
	result "the watchdog breaks it within a second, and counts the drops"
}

# across_spine WORDS...: the spine has these settings, and the way on from it is slow.
across_spine()
{
	two_tiers
	ports
	lossless spine:leaf1 "$@"
	lossless spine:leaf2 "$@"
	lossless leaf2:h3 rate 10mbit
	lossless h3:eth0 rate 10mbit
	apply
	incast 2 h3 count=500
	run_traffic
	count_lost
}

priority_mismatch()
{
	across_spine dscp-prio 26:3
	expect_intact "${flows[@]}"
	expect_lossless leaf1 spine leaf2
	result "control: with one priority map the path is lossless"
	clean_up

	across_spine dscp-prio 26:0
	read_ports leaf2
	expect lost "$lost" '>' 0
	counter leaf2:spine.3.pause_tx '>' 0
	counter leaf2:spine.3.headroom_drops == "$lost"
	result "a map that differs on one switch makes it lossy"
}

# tcp_beside_roce TOS: two of each, all to h3.
tcp_beside_roce()
{
	star 3
	ports prio 0 limit 30kb ecn off
	apply
	incast 2 h3 time=1s
	tcp tcp1 h1 h3 "tos=$1" time=1s
	tcp tcp2 h2 h3 "tos=$1" time=1s
	run_traffic
	expect_intact "${flows[@]}"
	expect_lossless sw h1 h2
	counter h1:eth0.3.paused_ns '>' 0
	flow tcp1.received == "${got[tcp1.sent]}"
}

lossy_tcp()
{
	tcp_beside_roce 0
	sum sw 0.pause_tx == 0
	counter h1:eth0.0.paused_ns == 0
	counter h2:eth0.0.paused_ns == 0
	counter sw:h3.0.drops '>' 0
	expect "TCP's bytes" "${got[tcp1.received]} + ${got[tcp2.received]}" '>' 5000000
	result "TCP beside RoCE drops, is never paused, and gets its share"
	clean_up

	tcp_beside_roce 104
	counter sw:h3.drops == 0
	result "control: in RoCE's priority it is paused, and does not drop"
}

require_virtual_time
run_cases storm_spreads deadlock priority_mismatch lossy_tcp
