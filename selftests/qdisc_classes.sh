#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The choice of a priority: by DSCP, by tc filter, and the priorities as tc classes.
#
#   h1 --- sw --- h2
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"

# DSCP d goes to priority d / 8, and each sends d / 8 + 1 packets.
every_dscp()
{
	local dscp prio map=()

	star 2
	for dscp in {0..63}; do
		map+=("$dscp:$((dscp / 8))")
		udp "d$dscp" h1 h2 "tos=$((dscp * 4 + dscp % 4))" "count=$((dscp / 8 + 1))" size=100
	done
	ports dscp-prio "${map[@]}"
	apply
	run_traffic
	read_ports sw
	for prio in {0..7}; do
		counter "sw:h1.$prio.rx_packets" == "8 * ($prio + 1)"
		counter "sw:h2.$prio.packets" == "8 * ($prio + 1)"
	done
	result "every DSCP reaches its queue and its ingress group, whatever its ECN bits"
}

# class_packets MINOR: set $packets from "tc -s class show".
class_packets()
{
	try_tc sw -s class show dev h2
	packets=
	[[ ${said#*"class lossless ${qdisc_handle:?}:$1 "} =~ bytes\ ([0-9]+)\ pkt ]] &&
		packets=${BASH_REMATCH[1]}
}

classes()
{
	star 2
	ports
	apply
	udp data h1 h2 count=7
	udp lossy h1 h2 count=2 tos="$LOSSY"
	run_traffic
	class_packets 4
	expect "class 4's packets" "$packets" == 7
	class_packets 1
	expect "class 1's packets" "$packets" == 2
	expect classes "$(grep -c '^class lossless' <<<"$said")" == 8
	result "priority N is class N+1, with its counters"
}

filters()
{
	star 3
	ports
	queue_tc sw filter add dev h2 parent "$qdisc_handle:" protocol ip pref 1 \
		flower src_ip "${address[h3]}" ip_tos 0/0xfc action drop
	queue_tc sw filter add dev h2 parent "$qdisc_handle:" protocol ip pref 2 \
		u32 match ip src "${address[h3]}" classid "$qdisc_handle:6"
	apply
	udp plain h1 h2 count=7
	udp moved h3 h2 count=5
	udp shot h3 h2 count=3 tos="$LOSSY"
	run_traffic
	read_ports sw
	expect_intact plain moved
	flow shot.received == 0
	counter sw:h2.3.packets == 7
	counter sw:h2.5.packets == 5
	counter sw:h2.drops == 3
	expect_drained sw
	result "a filter chooses the class or drops, and the map takes the rest"
}

# A clsact filter that matches overwrites the note of where a frame came in.
beside_clsact()
{
	local n

	star 3
	ports
	for n in 1 2 3; do
		queue_tc sw qdisc add dev "h$n" clsact
		queue_tc sw filter add dev "h$n" ingress matchall classid 1:ffff action pass
		queue_tc sw filter add dev "h$n" egress matchall classid 1:8008 action pass
	done
	apply
	incast 2 h3 count=500
	run_traffic
	expect_intact "${flows[@]}"
	expect_lossless sw
	counter sw:h1.3.pause_tx '>' 0
	counter sw:h2.3.pause_tx '>' 0
	result "an incast stays lossless beside clsact filters"
}

# The kernel resets a root qdisc, and its timer with it, when a clsact is added beside it.
clsact_while_pausing()
{
	star 2
	ports watchdog off
	apply
	block h2 3
	udp data h1 h2 count=500
	start_traffic linger=10s
	await sw:h1.3.pausing == 1
	queue_tc sw qdisc add dev h1 clsact
	apply
	nap 2
	unblock h2 3
	wait_traffic
	expect_intact data
	expect_lossless sw
	result "adding a clsact to a port does not let its XOFF lapse"
}

run_cases every_dscp classes filters beside_clsact clsact_while_pausing
