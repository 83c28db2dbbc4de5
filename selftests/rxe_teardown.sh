#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: vm sim
# poison: yes
# timeout: 300
#
# Things are removed while h1 and h2 write to h3 and h3 reads from both: h1 is paused for
# 33 seconds with packets queued, and h2 is paced. A kernel warning fails the guest.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

load()
{
	star 3
	lossless_all rate 1mbit watchdog off
	apply
	add_nics
	set_cc h2 rpg_max_rate=0.3
	start_flows bytes=1000000000 write h1 h3 write h2 h3 read h1 h3 read h2 h3 2>/dev/null
	pause xoff sw:h1 3 65535
	run_traffic linger=1ms
	wait_for 10 port_is h1:eth0.3.paused == 1 || bail_out "h1 is not paused"
	expect "bytes queued" "${port[h1:eth0.3.egress_bytes]}" '>' 0
}

is_gone()
{
	[[ ! -d ${sysfs[$1]} ]]
}

end_program()
{
	stop "$flows_pid"
	return 0
}

program_and_qdisc()
{
	load
	promptly tc -n "$NS"h2 qdisc delete dev eth0 root
	promptly end_program
	check "h1's packets are still paused" port_is h1:eth0.3.egress_bytes '>' 0
	promptly tc -n "$NS"h1 qdisc delete dev eth0 root
	result "a program ends at once, and its paused packets outlive it"
}

device_link_and_namespace()
{
	load
	# Stopped, it keeps its devices open.
	kill -STOP "$flows_pid"
	promptly on h3 rdma link delete "$NS"h3
	promptly ip -n "$NS"h1 link delete eth0
	promptly ip netns delete "$NS"h2
	check "h1's device goes" wait_for 15 is_gone h1
	check "h2's device goes" wait_for 15 is_gone h2
	kill -CONT "$flows_pid"
	promptly end_program
	result "a device, a link and a namespace go while a program has them open"
}

module()
{
	local name="the module unloads with packets paused, and loads again"

	if [[ -z ${ROCELAB_ENGINE-} ]]; then
		skip "$name" "this machine may have other rxe devices"
		return
	fi
	load
	promptly rmmod rdma_rxe
	promptly tc -n "$NS"h1 qdisc delete dev eth0 root
	promptly modprobe rdma_rxe
	check "a new device" on h1 rdma link add "$NS"h1 type rxe netdev eth0
	result "$name"
}

run_cases program_and_qdisc device_link_and_namespace module
