#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Seeded malformed input for each of the modules' parsers, from lib/malformed.py. INPUTS says how
# many for each, and SEED which. A kernel warning fails the guest.
#
# engines: sim
# timeout: 300

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/qdisc.sh"
source "$(dirname "$0")/lib/rxe.sh"

: "${INPUTS:=1000}" "${SEED:=1}"
declare -A made

# generate KIND ARGUMENT...: in sw. What it prints is in ${made[KIND.KEY]}.
generate()
{
	read_json made "$1" on sw /usr/bin/python3 -ESB "$lib/malformed.py" "$1" "$SEED" "$INPUTS" \
		"${@:2}"
}

#   a --- b [bridge] c --- d
bridged()
{
	cable sw:a sw:b
	cable sw:c sw:d
	queue_ip sw link add name bridge0 type bridge mcast_snooping 0
	queue_ip sw link set dev b master bridge0
	queue_ip sw link set dev c master bridge0
	queue_ip sw link set dev bridge0 addrgenmode none
	queue_ip sw link set dev bridge0 up
	lossless_all rate 10mbit
}

options()
{
	bridged
	apply
	generate options a b c d
	expect "requests accepted" "${made[options.accepted]}" '>' "$INPUTS / 5"
	expect "requests refused" "${made[options.refused]}" '>' "$INPUTS / 5"
	lossless_all rate 10mbit
	apply
	read_ports sw
	expect_drained sw
	result "a refused request changes nothing, and no accepted one upsets the pool's accounts"
}

data_frames()
{
	bridged
	lossless sw:c rate 1mbit trim on prio 0 limit 3000 ecn min 0 max 1 probability 1 \
		prio 3 xoff 5000 ecn min 0 max 1 probability 1
	lossless sw:d trust pcp rx-rate 1mbit
	apply
	generate frames a
	await sw:c.pool.used == 0
	counter sw:c.0.trimmed '>' 0
	counter sw:c.0.ecn_marked '>' 0
	result "damaged frames are classified, marked and trimmed, and the pool empties"
}

pfc_frames()
{
	local prio

	bridged
	apply
	generate pauses a
	await sw:b.control_ignored == "${made[pauses.ignored]}"
	for prio in {0..7}; do
		counter "sw:b.$prio.pause_rx" == "${made[pauses.xoff.$prio]}"
	done
	result "exactly the well-formed PFC frames are obeyed, and the rest counted"
}

# The generators send from sw:h1.
hosts()
{
	IPV6=1 attach sw h1
	mac_h1=${mac_a//:/}
	IPV6=1 attach sw h2
	lossless_all rate 1mbit
	IPV6=1 apply
	add_nics
}

# over IPV6: sets $h1, $h2 and $stranger.
over()
{
	h1=10.0.1.1 h2=10.0.2.1 stranger=10.0.2.77
	(($1)) && h1=fd00:1::1 h2=fd00:2::1 stranger=fd00:2::77
	return 0
}

cnps()
{
	local ipv6 handled=0 ignored=0

	hosts
	for ipv6 in 0 1; do
		over "$ipv6"
		start_flows ipv6="$ipv6" time_us=3600000000 bytes=1000000000 size=1024 depth=1 write h1 h2
		generate cnps h1 "$mac_h1" "$h2" "$stranger" "$h1" "${flow[ready]}"
		((handled += ${made[cnps.handled]}, ignored += ${made[cnps.ignored]}))
		wait_for 10 nic_is h1.rp_cnp_ignored '>=' "$ignored"
		expect "CNPs ignored" "${nic[h1.rp_cnp_ignored]}" == "$ignored"
		expect "CNPs handled" "${nic[h1.rp_cnp_handled]}" == "$handled"
		stop "$flows_pid"
	done
	result "exactly the flawless CNPs reach a queue pair, over IPv4 and IPv6"
}

extensions()
{
	local ipv6 name

	hosts
	set_cc all recovery=selective
	for ipv6 in 0 1; do
		over "$ipv6"
		((ipv6)) && set_cc all spray=on
		start_flows ipv6="$ipv6" time_us=3600000000 psn=0 bytes=1000000000 size=4096 copies=6 \
			write h1 h2 read h2 h1 2>/dev/null
		generate extensions h1 "$mac_h1" "$h2" "$h1" "${flow[ready]}" 12
		promptly eval "stop $flows_pid; :"
	done
	read_nics h1
	for name in sr_ignored_pkts sr_duplicate_pkts rcvd_trimmed_pkts reorder_held_pkts; do
		expect "$name" "${nic[h1.$name]}" '>' 0
	done
	run_flows bytes=20000 size=10000 write h1 h2 read h1 h2
	expect_delivered
	result "forged reports, hellos, numbers and trimmed headers leave the device working"
}

require /usr/bin/python3
run_cases options data_frames pfc_frames cnps extensions
