#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The serialiser and the cable: rate, delay and errors.
#
#   h1 --- sw --- h2
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"

# runs_at MBITS FRAME_SIZE: the flow's rate counts FCS, preamble and gap.
runs_at()
{
	lossless_all rate "$1mbit"
	apply
	udp data h1 h2 "size=$2" count=1000
	run_traffic
	expect_intact data
	expect_near "the rate" "${got[data.rate]}" "$1 * 1000000" 1
	result "$2-byte frames run at $1 Mbit/s, overheads included"
}

rates()
{
	star 2
	runs_at 1 1514
	runs_at 100 60
	runs_at 25000 1514
	runs_at 400000 1514
}

# sized VERB OVERHEAD [KEY=VALUE...]: h1 sends 1514-byte frames, with a size table on its port.
sized()
{
	queue_tc h1 qdisc "$1" dev eth0 root stab overhead "$2" lossless rate 100mbit
	apply
	udp data h1 h2 count=1000 "${@:3}"
	run_traffic
	expect_intact data
	expect_near "the rate after '$1' with overhead $2" "${got[data.rate]}" \
		"100000000 * 1538 / (1538 + $2)" 1
}

size_tables()
{
	star 2
	sized add 1538
	sized change 500
	sized change -500
	sized change 1538 segments=10
	result "a size table sets the time that a frame takes, or each segment of a GSO packet"
}

# takes NANOSECONDS WORDS...: one frame over two links, each of which serialises it in 123,040 ns.
takes()
{
	ports "${@:2}"
	apply
	udp data h1 h2 count=1
	run_traffic
	expect_between latency "${got[data.latency_max]} - 2 * 123040" "$1" "$1 + 2 * $US"
	result "${*:2} adds $(($1 / 2)) ns to each link"
}

delays()
{
	star 2
	takes 0 delay 0
	takes 2000000 delay 1ms
	takes 400000 cable 40km
}

# lossy_cable SEED
lossy_cable()
{
	ports
	lossless sw:h2 loss 0.1 corrected 0.2 seed "$1"
	apply
	udp data h1 h2 count=2000 size=100
	run_traffic
	read_ports sw
}

errors()
{
	local first

	star 2
	lossy_cable 1
	first="${got[data.lost]} ${port[sw:h2.fec_corrected]}"
	expect_near lost "${got[data.lost]}" 200 25
	counter sw:h2.fec_uncorrected == "${got[data.lost]}"
	expect_near corrected "${port[sw:h2.fec_corrected]}" 360 25
	lossy_cable 1
	expect_same "the same seed's errors" "${got[data.lost]} ${port[sw:h2.fec_corrected]}" "$first"
	lossy_cable 2
	check "another seed gives other errors" \
		test "${got[data.lost]} ${port[sw:h2.fec_corrected]}" != "$first"
	result "a cable loses and repairs frames at the given odds, repeatably, and counts both"
}

require_virtual_time
run_cases rates size_tables delays errors
