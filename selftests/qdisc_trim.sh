#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Packet trimming. Thirty frames come to a lossy queue that is too slow and too short for them.
#
#   h1 --- sw --- h2
#
# engines: vm sim

source "$(dirname "$0")/lib/qdisc.sh"

# roce_packet: sets $roce, with DSCP 48.
roce_packet()
{
	require /usr/bin/python3
	roce=$(/usr/bin/python3 -IS "$lib/craft.py" 10.0.1.1 10.0.2.1 \
		"0700ffff0000001100000001$(printf %02048d 0)")
}

# overflow PACKET WORDS...: sets $arrived.
overflow()
{
	if ((!${#ports[@]})); then
		attach sw h1
		to_switch=${mac_b//:/}${mac_a//:/}0800
		attach sw h2
	fi
	ports prio-pfc all:off dscp-prio 48:0 46:5
	lossless sw:h2 rate 100kbit prio 0 limit 5kb "${@:2}"
	apply
	frame data h1:eth0 "$to_switch$1" count=30 burst=30
	run_traffic
	await sw:h1.0.rx_packets == 30
	await sw:h2.backlog == 0
	read_ports sw
	arrived=$((${port[sw:h2.0.packets]} + ${port[sw:h2.5.packets]}))
}

trimming()
{
	local roce

	roce_packet
	overflow "$roce" trim on trim-dscp 46
	expect "arrived" "$arrived" == 30
	counter sw:h2.0.drops == 0
	counter sw:h2.0.trimmed '>' 10
	counter sw:h2.5.packets == "${port[sw:h2.0.trimmed]}"
	counter sw:h2.5.bytes '<=' "64 * ${port[sw:h2.0.trimmed]}"
	sum sw pool.used == 0
	result "what does not fit goes on as a header, in the class of trim-dscp"

	overflow "$roce" trim off
	counter sw:h2.0.trimmed == 0
	counter sw:h2.0.drops == "30 - $arrived"
	counter sw:h2.0.drops '>' 10
	result "control: without trimming it is dropped"

	# Another UDP port.
	overflow "${roce:0:44}0009${roce:48}" trim on trim-dscp 46
	counter sw:h2.0.trimmed == 0
	counter sw:h2.0.drops '>' 10
	result "only RoCEv2 is trimmed"

	overflow "$roce" trim on trim-dscp 46 prio 5 limit 1
	counter sw:h2.0.trimmed == 0
	counter sw:h2.0.drops == "30 - $arrived"
	result "a header that has no room either counts as one drop"
}

# tagged WHAT DEVICE TAGS: sw itself sends them, to a host that goes by the outer tag.
tagged()
{
	ports prio-pfc all:off dscp-prio 48:0 46:5
	lossless sw:h2 rate 100kbit prio 0 limit 5kb trim on trim-dscp 46
	lossless h2:eth0 trust pcp
	apply
	frame data "sw:$2" "${mac_a//:/}${mac_b//:/}${3}0800$roce" count=30 burst=30 queued=1
	run_traffic
	await sw:h2.backlog == 0
	read_ports sw h2
	counter sw:h2.0.trimmed '>' 10
	counter h2:eth0.5.rx_packets == "${port[sw:h2.0.trimmed]}"
	result "a trimmed packet's new priority is written to $1"
}

tags()
{
	local roce

	roce_packet
	attach sw h2
	queue_ip sw link add h2.10 link h2 type vlan id 10
	queue_ip sw link set h2.10 addrgenmode none
	queue_ip sw link set h2.10 up
	tagged "an offloaded tag" h2.10 ""
	tagged "a tag in the frame" h2 8100400a
	tagged "the outer of two tags" h2 88a8400a81004014
}

run_cases trimming tags
