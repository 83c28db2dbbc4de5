#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A host that takes frames from its NIC slowly, or not at all.
#
#   h1 --- sw --- h2
#           +---- h3
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"

# nic WORDS...: h2's.
nic()
{
	star 3
	ports watchdog off
	lossless h2:eth0 "$@"
	apply
}

slow_host()
{
	nic rx-rate 25mbit
	udp data h1 h2 count=2000
	run_traffic
	expect_intact data
	expect_near "the rate" "${got[data.rate]}" 25000000 3
	expect_lossless sw h2
	counter h2:eth0.3.pause_tx '>' 0
	counter h2:eth0.3.rx_drops == 0
	counter sw:h1.3.pause_tx '>' 0
	expect_drained h2
	result "a slow host pauses its peer down to its rate, and loses nothing"

	udp data h1 h2 count=2000 tos="$LOSSY"
	run_traffic
	read_ports h2
	flow data.lost '>' 0
	counter h2:eth0.0.rx_drops == "${got[data.lost]}"
	counter h2:eth0.0.pause_tx == 0
	result "on a lossy priority it drops, and counts the drops"

	ports
	apply
	udp data h1 h2 count=2000
	run_traffic
	read_ports h2
	expect_near "the rate" "${got[data.rate]}" 100000000 1
	counter h2:eth0.3.pause_tx == 0
	result "control: an ordinary host takes the line rate and sends no pause"
}

stuck_and_back()
{
	nic rx-rate 0bit
	udp data h1 h2 count=500
	start_traffic linger=30s
	await h2:eth0.3.pausing_ns '>' "3000 * $MS"
	read_ports sw
	counter sw:h2.3.paused == 1
	counter sw:h2.3.packets '<' 100
	lossless h2:eth0 rx-rate auto
	apply
	wait_traffic
	expect_intact data
	expect_lossless sw h2
	expect_drained h2
	result "a stopped host pauses for as long as it is stopped, and then gets everything in order"
}

# stalled TIME: h2 stops for two seconds, with this storm prevention.
stalled()
{
	nic rx-rate 0bit storm-prevention "$1"
	udp doomed h1 h2 rate=20mbit time=2s
	udp bystander h1 h3 rate=10mbit time=2s slot=100ms
	run_traffic
	read_ports sw h2
	arrivals bystander 10 19
}

storm_prevention()
{
	stalled 300ms
	counter h2:eth0.storms_prevented == 1
	counter h2:eth0.3.rx_drops '>' 0
	expect_between "the pause" "${port[sw:h2.3.paused_ns]}" "200 * $MS" "300 * $MS"
	expect_intact bystander
	expect_near "the bystander's packets in the second second" "$arrivals" 813 2
	result "storm prevention ends a stuck NIC's pauses"

	lossless h2:eth0 rx-rate 25mbit
	apply
	await h2:eth0.3.ingress_bytes == 0
	udp data h1 h2 count=2000
	run_traffic
	expect_intact data
	read_ports h2
	counter h2:eth0.storms_prevented == 1
	result "once the host is back it is lossless again; being slow is no storm"
	clean_up

	stalled off
	counter h2:eth0.storms_prevented == 0
	expect "the bystander's packets in the second second" "$arrivals" == 0
	result "control: without it the bystander stalls"
}

require_virtual_time
run_cases slow_host stuck_and_back storm_prevention
