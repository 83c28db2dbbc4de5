#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: sim
#
# Line rate, pacing, and how queue pairs share a port.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

fabric()
{
	virtual_time || skip_all "needs virtual time"
	star 3
	apply
	add_nics
}

# links MBIT [WORDS...]
links()
{
	lossless_all rate "$1mbit" "${@:2}"
	apply
}

# steady MBIT BYTES WORDS...: sets $share from the time that BYTES take after a quarter as many.
steady()
{
	local us=$(($2 * 8 / $1)) n sum=0

	run_flows bytes=1000000000000 size=8192 "warm_us=$((us / 4))" "time_us=$((us * 5 / 4))" \
		"${@:3}"
	counted=()
	for ((n = 0; n < flows; n++)); do
		counted+=("${flow[$n.bytes]}")
		((sum += ${flow[$n.bytes]}))
	done
	share "$sum" $((us * US)) $(($1 * 1000000))
}

line_rate()
{
	local mbit

	fabric
	for mbit in 10 25000 100000 400000 800000; do
		links "$mbit" delay 1us
		steady "$mbit" 4000000 depth=128 write h1 h2
		expect_between "$mbit Mbit/s: share" "$share" 990 1003
	done
	read_nics
	expect "marks" "${nic[all.np_ecn_marked_roce_packets]}" == 0
	result "one flow gets 99% of the payload rate from 10 Mbit/s to 800 Gbit/s"

	links 10000 delay 250us
	steady 10000 10000000 depth=512 write h1 h2
	expect "share" "$share" '>=' 990
	result "the window covers a long cable"

	set_cc h1 tx_window=131072
	steady 10000 10000000 depth=512 write h1 h2
	expect_near "share" "$share" "128 * $WIRE * 8 / 10000" 30
	result "control: a window of 128 packets does not"
}

pacing()
{
	local mbit verb

	fabric
	links 1000000
	for mbit in 10 1000 77777 400000 800000; do
		set_cc h1 "rpg_max_rate=$mbit"
		steady "$mbit" 3000000 depth=64 write h1 h2
		expect_between "$mbit Mbit/s: share" "$share" 995 1005
	done
	result "pacing is right to 0.5% from 10 Mbit/s to 800 Gbit/s"

	set_cc h1 rpg_max_rate=1000
	for verb in read send "uc=1 send"; do
		# shellcheck disable=SC2086 # a verb and its keys
		steady 1000 2000000 $verb h1 h2
		expect_between "$verb: share" "$share" 990 1010
	done
	result "READ responses, SENDs and UC are paced too"
}

sharing()
{
	local n frame=$((WIRE - 24 + 16)) ideal=$((50 * 256 * WIRE * 8 / 100000))

	fabric
	links 100000
	run_flows bytes=262144 copies=25 write h1 h2 read h1 h3
	expect_delivered
	# The first has the empty queue to itself, and so a head start.
	for ((n = 1; n < flows; n++)); do
		expect_between "flow $n: end in us" "${flow[$n.ns]} / $US" "$ideal * 90 / 100" \
			"$ideal * 101 / 100"
	done
	read_ports h1
	expect "host's queue" "${port[h1:eth0.3.egress_peak]}" '<=' "51 * $frame"
	result "50 queue pairs share a port fairly, in a queue of 50 packets"

	links 100000
	set_cc h1 tx_queue_limit=65536
	run_flows bytes=65536 copies=25 write h1 h2 read h1 h3
	read_ports h1
	expect "host's queue" "${port[h1:eth0.3.egress_peak]}" '>' "1000 * $frame"
	result "control: without the limit they queue their whole windows"

	set_cc h1 tx_queue_limit=auto
	links 100 watchdog off
	storm storm sw:h1 3 0 1000
	start_traffic linger=1ms
	wait_for 1 port_is h1:eth0.3.paused == 1
	steady 100 2000000 write h1 h2 tclass=0 write h1 h2
	stop_traffic
	expect "paused flow's bytes" "${counted[0]}" == 0
	expect "share" "$share" '>=' 990
	result "a paused priority holds up no other"
}

run_cases line_rate pacing sharing
