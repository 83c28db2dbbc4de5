#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tracepoints agree with the counters, and each cause of a drop has a kernel drop reason.
#
#   h1 --- sw --- h2
#
# engines: vm

source "$(dirname "$0")/lib/qdisc.sh"
source "$(dirname "$0")/lib/trace.sh"

# expect_drops DEVICE PRIORITY CAUSE KERNEL_REASON COUNT
expect_drops()
{
	expect "$3 drops" "$5" '>' 0
	expect_traced "lossless_drop: dev=$1 .*prio=$2 len=$FRAME cause=$3\$" "$5"
	expect_traced "kfree_skb: .*lossless.* reason: $4\$" "$5"
}

# h2 pauses for longer than the watchdog bears, while h1 overruns its headroom.
events()
{
	star 2
	ports watchdog off ecn-at enqueue prio 3 xoff 20000 ecn min 5000 max 5000 probability 1
	lossless h1:eth0 prio-pfc all:off
	apply
	trace lossless skb/kfree_skb
	block h2 3
	udp data h1 h2 count=50
	run_traffic linger=0
	await sw:h1.3.rx_packets == 50
	lossless sw:h2 watchdog detect 10ms restore 500ms action drop
	apply
	await sw:h2.3.watchdog_events == 1
	unblock h2 3
	await sw:h2.3.watchdog_restores == 1

	expect_traced "lossless_xoff: dev=h1 .*prio=3 dir=tx quanta=65535" \
		"${port[sw:h1.3.pause_tx]}"
	expect_traced "lossless_xoff: dev=h2 .*prio=3 dir=rx quanta=65535" \
		"${port[sw:h2.3.pause_rx]}"
	expect_traced "lossless_xon: dev=h1 .*prio=3 dir=tx" 1
	expect_traced "lossless_xon: dev=h2 .*prio=3 dir=rx" 1
	counter sw:h2.3.ecn_marked '>' 0
	expect_traced "lossless_mark: dev=h2 .*prio=3" "${port[sw:h2.3.ecn_marked]}"
	expect_traced "lossless_watchdog: dev=h2 .*prio=3 event=detect action=drop" 1
	expect_traced "lossless_watchdog: dev=h2 .*prio=3 event=restore" 1
	result "XOFF, XON, marks and the watchdog's events are traced, once each"

	expect_drops h2 3 headroom FULL_RING "${port[sw:h1.3.headroom_drops]}"
	expect_drops h2 3 watchdog QUEUE_PURGE "${port[sw:h2.3.watchdog_drops]}"
	lossless sw:h2 prio 0 limit 1000 prio 6 limit 1mb loss 1
	apply
	udp too_big h1 h2 count=3 tos="$LOSSY"
	udp ruined h1 h2 count=4 tos="$CNP"
	run_traffic linger=0
	await sw:h2.fec_uncorrected == 4
	await sw:h2.0.drops == 3
	expect_drops h2 0 limit QDISC_DROP 3
	expect_drops h2 6 cable SKB_CSUM 4
	result "drops are traced with their cause, and with a kernel drop reason for each"
}

# Each event that tc monitor gets is also transmitted by the tap, and then by the same port.
tapped()
{
	star 2
	queue_ip sw link add tap type nlmon
	queue_ip sw link set tap up
	queue_tc sw qdisc add dev h2 root lossless rate 100mbit "${WD[@]}"
	queue_tc sw qdisc add dev tap clsact
	queue_tc sw filter add dev tap egress matchall action mirred egress mirror dev h2
	apply
	spawn tc -n "${NS}sw" monitor >"$scratch/monitor"
	block h2 3
	udp data h1 h2 count=1
	run_traffic linger=0
	check "the event is shown" wait_for 10 grep -q watchdog-detect "$scratch/monitor"
	result "an event that is mirrored to its own port does not deadlock"
}

run_cases events tapped
