#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Taking things away under load. A kernel warning fails the guest that this runs in.
#
#   h1 ---+
#         sw --- h3 (slow NIC)
#   h2 ---+
#
# engines: vm
# poison: yes
# timeout: 300

source "$(dirname "$0")/lib/qdisc.sh"

# Frames wait in every place there is: queues, cables and h3's NIC, with pauses standing.
under_load()
{
	star 3
	lossless_all rate 10mbit delay 5ms
	lossless h3:eth0 rx-rate 1mbit prio 3 xoff 10000
	lossless sw:h1 prio 3 xoff 10000
	apply
	incast 2 h3
	udp lossy h1 h3 tos="$LOSSY" rate=200kbit
	start_traffic linger=0 2>/dev/null
	await sw:h3.3.pause_rx '>' 0
	await sw:h1.3.pause_tx '>' 0
}

# The rest of the switch must get back its pool, and its peers their freedom.
expect_recovery()
{
	stop_traffic
	await sw:h2.pool.used == 0
	await sw:h2.3.pausing == 0
	await h2:eth0.3.paused == 0
}

# removing WHAT COMMAND...
removing()
{
	under_load
	promptly "${@:2}"
	expect_recovery
	result "removing $1 under load returns every charge and lifts every pause"
	clean_up
}

removals()
{
	removing "the egress qdisc" tc -n "${NS}sw" qdisc del dev h3 root
	removing "an ingress port's qdisc" tc -n "${NS}sw" qdisc del dev h1 root
	removing "a slow NIC's qdisc" tc -n "${NS}h3" qdisc del dev eth0 root
	removing "the egress link" ip -n "${NS}sw" link del h3
	removing "an ingress link" ip -n "${NS}sw" link del h1
	removing "the carrier" ip -n "${NS}h3" link set eth0 down
	removing "a port to another namespace" ip -n "${NS}sw" link set h3 netns "${NS}h1"
}

replacing()
{
	local each

	under_load
	for _ in {1..10}; do
		for each in h1 h3; do
			queue_tc sw qdisc replace dev "$each" root handle $((++qdisc_handle)): lossless \
				rate 10mbit
		done
	done
	promptly apply
	expect_recovery
	result "replacing qdiscs under load leaves the pool in balance"
}

# The sockets keep the hosts' namespaces, and so their qdiscs, until the traffic stops.
unloading()
{
	if ! wait_for 10 qdisc_is_unused || ! modinfo sch_lossless &>/dev/null; then
		skip "unloading" "sch_lossless is in other use, or modprobe cannot find it"
		return
	fi
	for _ in 1 2; do
		under_load
		check "a module in use stays" eval '! rmmod sch_lossless 2>/dev/null'
		promptly ip netns del "${NS}sw"
		stop_traffic
		clean_up
		check "the module is let go" wait_for 10 qdisc_is_unused
		promptly rmmod sch_lossless
		check "modprobe" modprobe sch_lossless
	done
	result "deleting the switch's namespace under load, then unloading and loading the module"
}

require rmmod modprobe
run_cases removals replacing unloading
