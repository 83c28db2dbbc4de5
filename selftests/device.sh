#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the modules rely on in the kernel around them, where the supported kernels differ.
#
#   h1 --- sw --- h2
#
# engines: vm

source "$(dirname "$0")/lib/qdisc.sh"

# On newer kernels a dummy's operations have a lock, as those of many real cards do. The core
# holds it around the qdisc's calls and the notifiers, so a module that takes it there hangs.
locked_device()
{
	local name=${NS}nic words

	node h1
	queue_ip h1 link add nic type dummy
	queue_tc h1 qdisc add dev nic root lossless
	apply
	check "adding rxe" on h1 rdma link add "$name" type rxe netdev nic
	for words in up "mtu 4200" "carrier off" "carrier on" down up; do
		queue_ip h1 link set nic "$words"
	done
	apply
	read_ports h1
	counter h1:nic.options.rate == $((10 ** 10 / 8))
	check "deleting rxe" on h1 rdma link delete "$name"
	result "both modules follow a device whose operations are locked"
}

# rxe's tasks run in softirq context, where a page cannot be faulted in.
no_paging()
{
	local said

	node h1
	queue_ip h1 link add nic type dummy
	apply
	check "adding rxe" on h1 rdma link add "${NS}odp" type rxe netdev nic
	said=$(on h1 ibv_devinfo -v -d "${NS}odp")
	expect_match "the device's description" "$said" general_odp_caps
	expect "lines that offer paging" "$(grep -c ODP_SUPPORT <<<"$said")" == 0
	result "rxe offers no on-demand paging"
}

# A graft deactivates the port for a moment. Older kernels empty it then; on newer ones its timer
# must survive, as no further frame comes to restart it.
graft()
{
	star 2
	ports
	lossless sw:h2 rate 100kbit prio 0 limit 4mb
	apply
	udp f h1 h2 tos="$LOSSY" count=3000 size=300
	run_traffic linger=0
	await h1:eth0.backlog == 0
	await sw:h2.backlog '>' 100000
	lossless sw:h2 rate 5mbit
	for _ in {1..10}; do
		queue_tc sw qdisc add dev h2 clsact
		queue_tc sw qdisc del dev h2 clsact
	done
	apply
	await sw:h2.backlog == 0
	result "adding and deleting clsact strands no frame"
}

segments()
{
	star 2
	ports
	apply
	udp f h1 h2 count=400 segments=40
	run_traffic
	expect_intact f
	read_ports h1
	counter h1:eth0.3.packets == "${got[f.sent]}"
	counter h1:eth0.packets == "${got[f.sent]}"
	result "each segment of a GSO packet counts as one packet"
}

require rdma ibv_devinfo
run_cases locked_device no_paging graft segments
