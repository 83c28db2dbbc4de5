#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Automatic headroom is enough on a long cable, and not much more than enough.
#
#   h1 ---+
#         sw --- h3
#   h2 ---+
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"

# The worst case: nothing drains, the sender is at line rate, and the XOFF has to wait behind a
# full frame going the other way.
# sudden_stop MBITS CABLE FRAME_SIZE HEADROOM
sudden_stop()
{
	local count

	star 3
	lossless_all rate "$1mbit" cable "$2" watchdog off prio 3 headroom "$4"
	apply
	read_ports sw
	count=$((2 * ${port[sw:h1.options.prios.3.xoff]} / $3 + 20))
	# The XOFFs overlap until the sender's frames, back to back, would all have gone.
	pause hold h3:eth0 3 65535 "every=$((8000000000 / $1))" \
		"count=$((count * ($3 + 24) / 1000000 + 4))"
	incast 1 h3 "size=$3" "count=$count"
	udp back h2 h1 tos="$LOSSY" "rate=$1mbit" burst=8 "count=$((count * ($3 + 24) / 1538))"
	run_traffic linger=100ms
}

# long_cable MBITS CABLE FRAME_SIZE
long_cable()
{
	local short

	sudden_stop "$@" auto
	expect_intact f1
	expect_lossless sw
	# Most of it is really needed, though a small frame fills less of the cable than it takes.
	counter sw:h1.3.headroom_peak '>=' \
		"${port[sw:h1.options.prios.3.headroom]} * $3 / ($3 + 24) * 7 / 10"
	result "$3-byte frames on $2 at $1 Mbit/s: automatic headroom loses nothing"

	lossless sw:h1 cable 5m
	apply
	read_ports sw
	short=${port[sw:h1.options.prios.3.headroom]}
	clean_up
	sudden_stop "$@" "$short"
	expect_headroom_drops
	result "control: the headroom of 5m drops, and the drops counted are the packets missing"
	clean_up
}

long_cables()
{
	long_cable 1000 20km 1514
	long_cable 1000 20km 60
	long_cable 100000 2km 1514
}

require_virtual_time
run_cases long_cables
