#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# ECN marking by the depth of the egress queue.
#
#   h1 --- sw --- h2
#
# engines: vm sim
# timeout: 240

source "$(dirname "$0")/lib/qdisc.sh"

# Start marking behind 30 frames that wait at a paused port, and keep the queue that deep.
codepoints()
{
	local ecn

	star 2
	ports watchdog off prio 3 ecn min 10kb max 20kb probability 1
	# A sender that could fall behind would let the queue drain, so there it is held whole.
	virtual_time || lossless sw:h1 prio 3 xoff 1mb
	link_rate h2 50mbit
	apply
	block h2 3
	udp filler h1 h2 count=30
	for ecn in 0 1 2 3; do
		udp "ecn$ecn" h1 h2 "tos=$((104 + ecn))" count=1000 size=200 start=100ms
	done
	start_traffic linger=30s
	if virtual_time; then
		await sw:h1.3.pausing == 1
	else
		await sw:h1.3.rx_packets == 4030
	fi
	unblock h2 3
	wait_traffic

	# The receiver's IP layer would have dropped any packet with a bad checksum.
	expect_intact ecn0 ecn1 ecn2 ecn3
	flow ecn0.ecn.0 == 1000
	for ecn in 1 2 3; do
		flow "ecn$ecn.ecn.3" == 1000
		flow "ecn$ecn.remarked" == 0
	done
	expect_lossless sw
	counter sw:h2.3.ecn_marked == "2000 + ${got[filler.ecn.3]}"
	result "above max, ECT arrives as CE and not-ECT as it was; DSCP stays and nothing drops"
}

# marks COUNT WORDS...: COUNT frames of 100 bytes join a paused queue, one behind another, and
# then leave. Sets $marks.
marks()
{
	((${#ports[@]})) || star 2
	ports watchdog off seed 1 prio 3 xoff 1mb "${@:2}"
	apply
	block h2 3
	udp data h1 h2 size=100 "count=$1"
	start_traffic linger=30s
	await sw:h2.3.egress_bytes == "$1 * 100"
	unblock h2 3
	wait_traffic
	expect_intact data
	read_ports sw
	marks=${got[data.ecn.3]}
	counter sw:h2.3.ecn_marked == "$marks"
}

STEP=(ecn min 30000 max 30000 probability 1)

threshold()
{
	marks 200 "${STEP[@]}"
	expect "marks at 2/3 of the threshold" "$marks" == 0
	marks 450 "${STEP[@]}"
	expect "marks at 3/2 of it" "$marks" == 450
	result "a queue below the threshold marks nothing, and one above it everything"

	marks 450 ecn off
	expect marks "$marks" == 0
	result "control: with ecn off nothing is marked"

	# The 301st finds exactly the threshold.
	marks 450 "${STEP[@]}" ecn-at enqueue
	expect marks "$marks" == 149
	result "ecn-at enqueue marks just the frames that joined past the threshold"
}

# Half-way up, the odds are half of probability: 500 of 2,000, give or take 19.
ramp()
{
	marks 2000 ecn min 100000 max 300000 probability 0.5
	expect_near marks "$marks" 500 15
	result "marking rises linearly from min to probability at max"
}

own_packets()
{
	star 2
	lossless_all rate 10mbit
	lossless h1:eth0 prio 3 ecn min 0 max 1 probability 1
	apply
	pause hold sw:h1 3 10000
	udp data h1 h2 count=5
	run_traffic

	expect_intact data
	read_ports h1
	counter h1:eth0.3.egress_peak '>' "$FRAME"
	flow data.ecn.2 == 5
	result "a host does not mark its own packets"
}

run_cases codepoints threshold ramp own_packets
