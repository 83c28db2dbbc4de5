#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The stock tc with our plugin: what it takes, shows and refuses.
#
# engines: vm
# timeout: 300

source "$(dirname "$0")/lib/qdisc.sh"

# Each line: the words, then a pattern for the message, which has to name the bad value.
REFUSED='
prio 3 ecn min -2 max 20kb probability 1	min "-2".* 0b to 1Gb
prio 3 ecn min 200kb max 100kb			min 204800 .*0 to max, 102400
prio 3 ecn probability 101			probability "101".* 0 to 1
prio 3 ecn probability nan			"nan"
prio 3 ecn					ecn needs
prio 3 xoff 10000 xon 10001			xon 10001 .*10000
prio 3 xoff 100					xon 20000 .*100
prio 3 xoff 5gb					"5gb"
prio 3 xoff 4294967297				"4294967297"
prio 3 xoff 1 xoff 2				"xoff"
prio 3 headroom 12parsecs			"12parsecs"
prio 3 alpha 0					alpha "0"
prio 3 alpha 129				"129"
prio 3 alpha 1/0				"1/0"
prio 0 limit -1					"-1"
prio 0 weight 0					weight "0"
prio 0 weight 101				"101"
prio 0 weight 1.5				"1.5"
prio 0 weight 5 strict				"strict"
prio 8 weight 1					"8"
prio -1 weight 1				"-1"
prio 3						prio 3 needs
rate 0						rate "0"
rate 1bit					"1bit"
rate -1gbit					"-1gbit"
rate 11tbit					"11tbit"
rate 1e30					"1e30"
rate fast					"fast"
rate						"rate" needs
delay -1ms					"-1ms"
delay 2s					"2s"
delay 5						"5"
cable 5						"5"
cable 5ft					"5ft"
cable 1m delay 1ms				"delay"
pool 1000					pool 1000 .*need [0-9]+ bytes
pool 8gb					"8gb"
pool 1mb shared-headroom 2mb			pool 1048576 .*need [0-9]+ bytes
trust nobody					"nobody"
dscp-prio 64:3					"64:3"
dscp-prio AF:3					"AF:3"
dscp-prio 26:8					"26:8"
dscp-prio 26					"26"
trim-dscp 64					trim-dscp "64".* 0 to 63
trim-dscp AF					trim-dscp "AF".* name
prio-pfc 8:on					"8:on"
prio-pfc 3:maybe				"3:maybe"
watchdog action explode				"explode"
watchdog detect 0				detect "0"
watchdog restore 7200s				"7200s"
watchdog					watchdog needs
rx-rate 1bit					"1bit"
loss 1.5					"1.5"
seed 4294967296					"4294967296"
clear everything				"everything"
colour blue					"colour"
rate 1gbit prio 0 weight 9 prio 3 xon 1mb	xon 1048576
'

# one_port WORDS...
one_port()
{
	star 1
	queue_tc sw qdisc add dev h1 root handle 1: lossless "$@"
	apply
}

show()
{
	tc -n "${NS}sw" "$@" qdisc show dev h1
}

defaults()
{
	declare -A json
	local key

	one_port
	expect_same "tc's warning" "$tc_said" ""
	read_json json "" show -s -j
	expect "DSCP 26's priority" "${json[.0.options.dscp_prio.26]}" == 3
	expect "DSCP 48's priority" "${json[.0.options.dscp_prio.48]}" == 6
	expect "DSCP 27's priority" "${json[.0.options.dscp_prio.27]}" == 0
	read_ports sw
	for prio in {0..7}; do
		counter "sw:h1.options.prios.$prio.pfc" == $((prio == 3))
		counter "sw:h1.options.prios.$prio.strict" == $((prio == 6))
		counter "sw:h1.$prio.prio" == "$prio"
		for key in prio xoff xon headroom ecn_min ecn_max; do
			counter "sw:h1.options.prios.$prio.$key" '>=' 0
		done
		for key in packets bytes drops headroom_drops pause_{tx,rx} paused_ns ecn_marked \
			   {ingress,egress}_peak watchdog_events; do
			counter "sw:h1.$prio.$key" == 0
		done
	done
	counter sw:h1.options.prios.3.ecn_max '<' "${port[sw:h1.options.prios.3.xoff]}"
	counter sw:h1.options.prios.3.headroom '>' "2 * $FRAME"
	expect_same "the watchdog" "${port[sw:h1.options.watchdog.action]}" drop
	result "bare lossless is a RoCE port, and its JSON has every documented key"
}

help_text()
{
	said=$(tc qdisc add lossless help 2>&1)
	for word in 'Usage: .*lossless' prio-pfc watchdog mbit '1024 bytes' km 'P is 0 to 1'; do
		expect_match "the help" "$said" "$word"
	done
	result "help gives the words and their units"
}

dscp_names()
{
	one_port dscp-prio AF41:4 trim on trim-dscp EF
	read_ports sw
	counter sw:h1.options.trim_dscp == 46
	expect "AF41's priority" "$(show -j | jq '.[0].options.dscp_prio[34]')" == 4
	result "a DSCP can be given by name"
}

refusals()
{
	local before words pattern

	one_port rate 100mbit prio 3 xoff 50000 xon 20000
	before=$(show -j)
	while IFS=$'\t' read -r words pattern; do
		[[ -n $words ]] || continue
		# shellcheck disable=SC2086 # a list of words
		try_tc sw qdisc change dev h1 root lossless $words
		expect_between "the status of '$words'" "$status" 1 2
		expect_match "the answer to '$words'" "${said%%$'\n'*}" "^Error: .*$pattern"
	done <<<"$REFUSED"
	expect_same "the qdisc afterwards" "$(show -j)" "$before"
	result "each bad setting is refused by name, and changes nothing"

	try_tc sw qdisc replace dev h1 root handle 2: lossless pool 5mb prio 3 xoff 1 xon 2
	expect "the status" "$status" '!=' 0
	expect_same "the qdisc afterwards" "$(show -j)" "$before"
	result "a refused replacement leaves the old qdisc and its pool"
}

refused_by_core()
{
	local before

	require /usr/bin/python3
	star 3
	queue_tc sw qdisc add dev h1 root lossless pool 9mb
	queue_tc sw qdisc add dev h2 root lossless
	apply
	udp data h1 h2 count=10
	run_traffic
	read_ports sw
	counter sw:h1.pool.peak '>' 0
	before=$(show -s)
	expect_same "the answer" \
		"$(on sw /usr/bin/python3 -ESB "$lib/malformed.py" estimators 0 1 h3)" '{"refused": 1}'
	expect_same "another port afterwards" "$(show -s)" "$before"
	result "a port that the core refuses leaves the pool and its peaks alone"

	queue_tc sw qdisc add dev h3 root lossless pool 5mb clear peaks
	apply
	read_ports sw
	counter sw:h1.pool.size == "5 * 1024 * 1024"
	counter sw:h1.pool.peak == 0
	result "control: one that it accepts sets them"
}

# Each transmit queue holds a reference, and the device another.
several_queues()
{
	node sw
	queue_ip sw link add h1 up numtxqueues 4 type veth peer name h2
	queue_tc sw qdisc add dev h1 root handle 1: lossless
	queue_tc sw qdisc replace dev h1 root handle 2: lossless pool 5mb
	queue_tc sw qdisc add dev h2 root lossless
	apply
	expect_match "the qdisc" "$(show)" "^qdisc lossless 2: root refcnt 5 .*pool 5Mb"
	queue_tc sw qdisc del dev h1 root
	queue_tc sw qdisc del dev h2 root
	queue_tc sw qdisc add dev h1 root lossless
	apply
	expect_same "the next port's pool" "$(show -j | jq '.[0].options.pool')" null
	result "one port serves all of a device's queues, and leaves the switch with them"
}

# refused_place PATTERN WORDS...
refused_place()
{
	try_tc sw qdisc add "${@:2}"
	expect "the status of '${*:2}'" "$status" '!=' 0
	expect_match "the answer to '${*:2}'" "$said" "$1"
}

wrong_places()
{
	one_port
	refused_place Ethernet dev lo root lossless
	refused_place "no child" dev h1 parent 1:4 pfifo
	queue_tc sw qdisc replace dev h1 root handle 2: prio
	apply
	refused_place root dev h1 parent 2:1 lossless
	result "it is refused as a child, as a parent, and on a device that is not Ethernet"
}

# retype DEVICE: ask a tap to become ARPHRD_NONE, by TUNSETIFF and TUNSETLINK.
retype()
{
	on sw /usr/bin/python3 -IS - "$1" 2>/dev/null <<-'END'
		import fcntl, struct, sys
		with open("/dev/net/tun", "wb") as tun:
		    fcntl.ioctl(tun, 0x400454ca, struct.pack("16sH22x", sys.argv[1].encode(), 0x1002))
		    fcntl.ioctl(tun, 0x400454cd, 0xfffe)
	END
}

type_change()
{
	local name="a port's device cannot stop being Ethernet"

	node sw
	apply
	modprobe -q tun
	if ! ip -n "${NS}sw" tuntap add tap0 mode tap 2>/dev/null; then
		skip "$name" "there are no tap devices"
		return
	fi
	queue_tc sw qdisc add dev tap0 root lossless
	apply
	retype tap0
	expect_match "the device" "$(ip -n "${NS}sw" link show tap0)" link/ether
	queue_tc sw qdisc del dev tap0 root
	apply
	retype tap0
	expect_match "the device without the qdisc" "$(ip -n "${NS}sw" link show tap0)" link/none
	result "$name"
}

# warns PATTERN WORDS...
warns()
{
	try_tc sw qdisc replace dev h1 root lossless rate 100mbit "${@:2}"
	expect "the status of '${*:2}'" "$status" == 0
	expect_match "the answer to '${*:2}'" "$said" "^Warning: .*$1"
}

warnings()
{
	one_port
	warns "headroom 100 " prio 3 headroom 100
	warns "ecn max 60000 .*xoff 50000" prio 3 xoff 50000 ecn max 60000
	warns "PFC is off" prio 2 xoff 50000
	warns "limit 100 " prio 0 limit 100
	result "unwise settings are accepted with a warning"
}

# round_trip WORDS...
round_trip()
{
	local text json

	one_port "$@"
	json=$(show -j)
	text=$(show)
	text=${text#* refcnt * }
	queue_tc sw qdisc del dev h1 root
	queue_tc sw qdisc add dev h1 root handle 1: lossless "${text//$'\n'/ }"
	apply
	expect_same "the settings read back from '$text'" "$(show -j)" "$json"
	clean_up
}

typed_back()
{
	round_trip
	round_trip rate 123456789bit cable 1.5km watchdog off prio-pfc all:off dscp-prio all:2
	round_trip rate 400gbit delay 1234ns pool 33554433 shared-headroom 1000001 trust pcp \
		ecn-at dequeue dscp-prio 26:0 1:7 prio-pfc 4:on rx-rate 0bit storm-prevention 81ms \
		loss 0.000001 corrected 1/3 seed 7 watchdog detect 101ms restore 1s action disable \
		prio 3 alpha 1/8 reserved 4097 xon-offset 5000 ecn off weight 15 \
		prio 4 xoff 100001 xon 1 headroom 200001 ecn min 1 max 99999 probability 0.01 \
		prio 0 limit 1000001 strict prio 6 weight 100 prio 7 alpha 8
	result "what show prints can be typed back in"
}

change_and_replace()
{
	local key
	declare -A before

	one_port rate 1gbit cable 40m dscp-prio 34:4 prio-pfc 4:on prio 3 xoff 90000 weight 7 \
		watchdog detect 300ms action alert
	read_ports sw
	for key in "${!port[@]}"; do
		[[ $key == sw:h1.options.* ]] && before[$key]=${port[$key]}
	done
	lossless sw:h1 prio 3 weight 8
	apply
	read_ports sw
	before[sw:h1.options.prios.3.weight]=8
	for key in "${!before[@]}"; do
		expect_same "$key" "${port[$key]}" "${before[$key]}"
	done
	result "change touches only what it names"

	lossless sw:h1 rate 100gbit
	apply
	read_ports sw
	counter sw:h1.options.prios.3.xoff == 90000
	counter sw:h1.options.prios.4.xoff '>' "${before[sw:h1.options.prios.4.xoff]}"
	result "what was not given follows the rate"

	queue_tc sw qdisc replace dev h1 root lossless rate 1gbit
	apply
	read_ports sw
	counter sw:h1.options.prios.4.pfc == 0
	counter sw:h1.options.prios.3.weight == 1
	counter sw:h1.options.delay == 25
	result "replace starts from the defaults"
}

run_cases defaults help_text dscp_names refusals refused_by_core several_queues wrong_places \
	type_change warnings typed_back change_and_replace
