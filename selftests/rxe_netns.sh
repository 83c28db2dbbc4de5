#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: vm sim
# timeout: 300
#
# rxe in namespaces, in whichever netns mode the RDMA core is in.
#
#   h1 --- s1 === s2 --- h2

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

# pingpong SECONDS
pingpong()
{
	local server

	spawn ip netns exec "$NS"h2 ibv_rc_pingpong -d "$NS"h2 -g 1 -e -c -n 50 &>"$scratch/server"
	server=$!
	wait_for 30 have_sockets listening "$server" || bail_out "no server: $(<"$scratch/server")"
	on h1 timeout "$1" ibv_rc_pingpong -d "$NS"h1 -g 1 -e -c -n 50 "${address[h2]}" \
		&>"$scratch/client" && wait "$server"
	set -- $?
	stop "$server"
	return "$1"
}

cm_listens()
{
	[[ $(on h2 rdma resource show cm_id) == *LISTEN* ]]
}

# ping_rdma SECONDS
ping_rdma()
{
	local server

	spawn ip netns exec "$NS"h2 rping -s -a "${address[h2]}" -C 20 -V &>"$scratch/server"
	server=$!
	wait_for 30 cm_listens || bail_out "no server: $(<"$scratch/server")"
	on h1 timeout "$1" rping -c -a "${address[h2]}" -C 20 -V -v &>"$scratch/client"
	stop "$server"
	[[ $(<"$scratch/client") == *rdma-ping-19* ]]
}

# through_trunk PROGRAM PACKETS
through_trunk()
{
	local before

	read_ports s1
	before=${port[s1:s2.3.packets]}
	check "$1" "$1" 60 || note "$(<"$scratch/client")"
	read_ports s1
	expect "$1: packets on the trunk" "${port[s1:s2.3.packets]} - $before" '>=' "$2"
}

two_switches()
{
	require ibv_rc_pingpong rping
	IPV6=1 attach s1 h1
	IPV6=1 attach s2 h2
	IPV6=1 trunk s1 s2
	IPV6=1 route s1 s2 h2
	IPV6=1 route s2 s1 h1
	lossless_all rate 20mbit
	IPV6=1 apply
	add_nics
	set_cc all traffic_class=106

	through_trunk pingpong 200
	through_trunk ping_rdma 40
	result "ibv_rc_pingpong and rping work across two switches"

	run_flows bytes=100000 ipv6=1 write h1 h2 read h1 h2 ipv6=0 send h1 h1
	expect_delivered
	result "so do IPv6, and a device's traffic to itself"

	queue_ip s1 link set s2 down
	apply
	pingpong 3 && fail "ibv_rc_pingpong passed"
	ping_rdma 3 && fail "rping passed"
	run_flows time_us=500000 write h1 h2
	expect "bytes" "${flow[0.bytes]}" == 0
	result "control: with the trunk down nothing gets through"
}

vlans_are_up()
{
	[[ $(on h1 ip link show v; on h2 ip link show v) == *"state UP"*"state UP"* ]]
}

vlan()
{
	local n

	cable h1:eth0 h2:eth0
	for n in 1 2; do
		queue_ip "h$n" link add link eth0 name v up type vlan id 5 egress-qos-map 0:3 6:6
		queue_ip "h$n" address add "10.5.0.$n/24" dev v
	done
	lossless_all rate 20mbit trust pcp
	apply
	# The kernel may take a second to pass on the carrier, and address resolution waits no longer.
	wait_for 10 vlans_are_up || bail_out "a VLAN has no carrier"
	add_nics
	# The class's CE bits draw CNPs.
	set_cc h1 algorithm=none
	run_flows tclass=3 bytes=100000 write h1 h2
	expect_delivered
	read_ports h1 h2
	expect "data of priority 3" "${port[h1:eth0.3.packets]}" '>=' 128
	expect "CNPs of priority 6" "${port[h2:eth0.6.packets]}" '>' 0
	result "a VLAN above the device carries data, and CNPs at cnp_802p_prio"
}

run_cases two_switches vlan
