#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The shared buffer. Most cases block the way out and watch the pool fill.
#
#   h1 ---+
#   h2 --- sw --- h4
#   h3 ---+
#
# engines: sim
# timeout: 240

source "$(dirname "$0")/lib/qdisc.sh"

# switch WORDS...: on every port of sw.
switch()
{
	local n

	star 4
	ports watchdog off "${TWO_LOSSLESS[@]}"
	for n in 1 2 3 4; do
		lossless "sw:h$n" "$@"
	done
	apply
}

# fill PORT.KEY OPERATOR NUMBER: send the queued flows at the blocked port until this holds.
fill()
{
	block h4 34
	start_traffic linger=5s
	await "$@"
	nap 0.2
	read_ports sw
}

release()
{
	unblock h4 34
	wait_traffic
	read_ports sw
	expect_drained sw
}

# 1,000-byte frames from a sender that ignores pauses.
deaf_sender()
{
	lossless "$1:eth0" prio-pfc all:off
	apply
	udp "$1" "$1" h4 size=1000 "count=$2" rate=50mbit
}

# fills_to COUNT XOFFS DROPS
fills_to()
{
	switch prio 3 xoff 50000 xon 20000 headroom 10000
	deaf_sender h1 "$1"
	fill sw:h1.3.rx_packets == "$1"
	counter sw:h1.3.pausing == "$2"
	counter sw:h1.3.headroom_drops == "$3"
	counter sw:h1.3.ingress_bytes == "($1 - $3) * 1000"
	release
	flow h1.lost == "$3"
	clean_up
}

xoff_limit()
{
	fills_to 50 0 0
	fills_to 51 1 0
	fills_to 60 1 0
	fills_to 61 1 1
	result "XOFF starts with the first frame past xoff, and drops with the first past headroom"
}

# xon_after LEFT PAUSING WORDS...: 51 frames are charged to h1, and all but LEFT of them leave.
xon_after()
{
	switch prio 3 xoff 50000 "${@:3}"
	lossless sw:h3 rate 1mbit
	apply
	udp stay h1 h4 size=1000 "count=$1"
	udp leave h1 h3 size=1000 "count=$((52 - $1))" start=10ms
	fill sw:h3.3.packets == $((52 - $1))
	counter sw:h1.3.pause_tx '>' 0
	counter sw:h1.3.pausing == "$2"
	release
	clean_up
}

xon_limit()
{
	xon_after 21 1 xon 20000
	xon_after 20 0 xon 20000
	result "XON comes when the charge falls to xon, and no sooner"
	xon_after 41 1 xon-offset 10000
	xon_after 40 0 xon-offset 10000
	result "or to xon-offset below xoff"
}

watermarks()
{
	switch prio 3 xoff 50000 headroom 10000
	deaf_sender h1 55
	deaf_sender h2 30
	fill sw:h4.3.egress_bytes == 85000
	counter sw:h1.pool.used == 85000
	counter sw:h3.pool.used == 85000
	counter sw:h1.pool.headroom_used == 5000
	release
	counter sw:h1.3.ingress_peak == 55000
	counter sw:h2.3.ingress_peak == 30000
	counter sw:h1.3.headroom_peak == 5000
	counter sw:h4.3.egress_peak == 85000
	counter sw:h4.pool.peak == 85000
	counter sw:h4.pool.headroom_peak == 5000
	result "occupancy and peaks follow the fill, for the group, the queue, the pool and headroom"

	lossless sw:h1 clear peaks
	lossless sw:h4 clear peaks
	apply
	read_ports sw
	counter sw:h1.3.ingress_peak == 0
	counter sw:h1.3.headroom_peak == 0
	counter sw:h4.3.egress_peak == 0
	counter sw:h4.pool.peak == 0
	counter sw:h4.pool.headroom_peak == 0
	counter sw:h2.3.ingress_peak == 30000
	counter sw:h4.3.packets == 85
	result "clear peaks clears those of the port and the pool, and nothing else"
}

# alpha_with SENDERS NUMERATOR DENOMINATOR ALPHA: each settles at alpha / (1 + n alpha) of the
# shared part.
alpha_with()
{
	local shared n

	switch pool 600000 prio 3 alpha "$4" reserved 0
	incast "$1" h4 count=500 size=1000
	fill sw:h1.3.pausing == 1
	shared=$((${port[sw:h1.pool.size]} - ${port[sw:h1.pool.reserved]}))
	for ((n = 1; n <= $1; n++)); do
		expect_near "h$n's charge" "${port[sw:h$n.3.ingress_bytes]}" \
			"$shared * $2 / ($3 + $1 * $2)" 3
	done
	release
	expect_intact "${flows[@]}"
	expect_lossless sw
	result "with alpha $4 and $1 congested ports, each gets alpha times what is free"
	clean_up
}

dynamic_threshold()
{
	alpha_with 1 1 1 1
	alpha_with 3 1 1 1
	alpha_with 3 1 4 0.25
}

# sharing COUNT DROPS: two ports each go COUNT - 50 frames into 16 frames of shared headroom.
sharing()
{
	switch shared-headroom 16000 prio 3 xoff 50000 headroom 10000
	deaf_sender h1 "$1"
	deaf_sender h2 "$1"
	fill sw:h2.3.rx_packets == "$1"
	sum sw 3.headroom_drops == "$2"
	counter sw:h1.pool.headroom_used == 16000
	release
}

shared_headroom()
{
	local shared

	sharing 58 0
	clean_up
	sharing 59 2
	shared=${port[sw:h1.pool.reserved]}
	lossless sw:h1 shared-headroom 0
	apply
	read_ports sw
	counter sw:h2.pool.reserved '>' "$shared + 4 * 10000 - 16000"
	result "shared headroom drops only once it is full, and sets less of the pool aside"
}

lossy_limit()
{
	switch prio 0 limit 40000
	lossless sw:h4 rate 10kbit
	apply
	udp data h1 h4 size=1000 count=100 tos="$LOSSY"
	run_traffic
	read_ports sw
	# One more is on the link.
	flow data.received == 41
	counter sw:h4.0.egress_peak == 40000
	counter sw:h4.0.drops == 59
	sum sw 0.pause_tx == 0
	result "a lossy queue holds its limit, then drops and sends no pause"
}

# Lossy traffic with no limit of its own takes all that it can.
lossy_cannot_crowd_out()
{
	switch pool 1mb prio 0 limit 100mb
	lossless sw:h3 rate 10kbit
	apply
	udp hog h1 h3 count=1000 tos="$LOSSY"
	udp data h2 h4 count=200 start=200ms
	block h4 34
	start_traffic linger=1s
	await sw:h2.3.pausing == 1
	counter sw:h3.0.drops '>' 0
	counter sw:h3.0.egress_bytes '>' 100000
	counter sw:h2.3.ingress_bytes '>' "${port[sw:h2.options.prios.3.xoff]}"
	lossless sw:h3 rate 100mbit
	apply
	release
	expect_intact data
	expect_lossless sw
	result "lossy traffic that fills its part of the pool leaves a lossless priority all its room"
}

one_pool_each()
{
	attach s1 h1 h2
	attach s2 h3
	ports
	apply
	read_ports s1 s2
	counter s1:h1.pool.size == "2 * ${port[s2:h3.pool.size]}"
	lossless s1:h1 pool 2000000
	lossless s1:h2 pool 1000000
	apply
	read_ports s1 s2
	counter s1:h1.pool.size == 1000000
	counter s2:h3.pool.size '!=' 1000000
	result "each namespace has one pool, which fits its ports or has the size last given"
}

require_virtual_time
run_cases xoff_limit xon_limit watermarks dynamic_threshold shared_headroom lossy_limit \
	lossy_cannot_crowd_out one_pool_each
