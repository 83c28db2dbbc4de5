#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lossless on any Ethernet: in each set-up h1 and h2 flood h3, with PFC and then without.
#
#   h1 ---+
#         sw --- h3
#   h2 ---+
#
# engines: sim
# timeout: 240

source "$(dirname "$0")/lib/qdisc.sh"

# flood [KEY=VALUE...]
flood()
{
	apply
	incast 2 h3 count=400 "$@"
	run_traffic
}

# stays_lossless NAME WORDS [KEY=VALUE...]: the fabric is queued, and WORDS are for its ports.
stays_lossless()
{
	# shellcheck disable=SC2086 # a list of words
	ports $2
	flood "${@:3}"
	expect_intact "${flows[@]}"
	expect_lossless sw
	expect_drained sw
	counter sw:h1.3.pause_tx '>' 0
	counter sw:h2.3.pause_tx '>' 0
	counter sw:h3.3.packets == 800
	counter sw:h3.3.ecn_marked '>' 0
	counter sw:h3.3.ecn_marked == "${got[f1.ecn.3]} + ${got[f2.ecn.3]}"
	expect_near "the last arrival" "${got[f1.last]}" "800 * ${wire_time:-123040}" 3
	result "$1: paused, marked and lossless"

	# shellcheck disable=SC2086
	ports $2 prio-pfc all:off
	flood "${@:3}"
	count_lost
	expect lost "$lost" '>' 0
	result "control: without PFC it drops"
}

# bridge_star [VLAN]: one subnet, on that VLAN if one is given.
bridge_star()
{
	local n peer device=eth0${1:+.$1}
	local -a mac

	node sw
	queue_ip sw link add br0 up type bridge mcast_snooping 0
	for n in 1 2 3; do
		cable "h$n:eth0" "sw:h$n"
		mac[n]=$mac_a
		address["h$n"]=10.0.0.$n
		queue_ip sw link set "h$n" master br0
		[[ -z ${1-} ]] || add_vlan "h$n" eth0 "$1"
		queue_ip "h$n" address add "10.0.0.$n/24" dev "$device"
	done
	for n in 1 2 3; do
		for peer in 1 2 3; do
			queue_ip "h$n" neighbour add "10.0.0.$peer" lladdr "${mac[peer]}" dev "$device"
		done
	done
	# h3 speaks, so that the bridge learns where it is.
	apply
	wait_for 10 bridge_forwards || bail_out "the bridge does not forward"
}

bridge_forwards()
{
	udp hello h3 h1 count=1
	run_traffic linger=50ms
	((${got[hello.received]} > 0))
}

# add_vlan NODE DEVICE ID: a socket's priority 5 becomes PCP 3.
add_vlan()
{
	queue_ip "$1" link add "$2.$3" link "$2" type vlan id "$3" egress-qos-map 5:3
	queue_ip "$1" link set "$2.$3" addrgenmode none
	queue_ip "$1" link set "$2.$3" up
}

bridged()
{
	bridge_star
	stays_lossless bridged ""
}

trust_pcp()
{
	local wire_time=123360

	bridge_star 10
	stays_lossless "tagged, trusting PCP" "trust pcp" priority=5 tos="$LOSSY"

	ports trust pcp
	flood count=3 tos="$ROCE"
	read_ports sw
	counter sw:h1.0.rx_packets == 3
	counter sw:h3.0.packets == 6
	result "with trust pcp the DSCP counts for nothing"
}

routed_vlans()
{
	local n wire_time=123360

	for n in 1 2 3; do
		cable "h$n:eth0" "sw:h$n"
		add_vlan "h$n" eth0 10
		add_vlan sw "h$n" 10
		addresses "h$n:eth0.10" "10.0.$n" - 1 - 254 - "$mac_b"
		addresses "sw:h$n.10" "10.0.$n" - 254 - 1 - "$mac_a"
		queue_ip "h$n" route add default via "10.0.$n.254"
		address["h$n"]=10.0.$n.1
	done
	stays_lossless "routed between VLAN devices" ""
}

ipv6()
{
	local IPV6=1

	star 3
	stays_lossless IPv6 "" "address=${address6[h3]}"
}

jumbo()
{
	local MTU=9000 wire_time=723040

	star 3
	stays_lossless "jumbo frames" "" size=9014
}

udp_gso()
{
	star 3
	stays_lossless "GSO" "" segments=40
}

# With GRO on, a veth receives through a ring, and merges TCP segments before they are forwarded.
tcp_gso()
{
	local n

	star 3
	ports prio 3 ecn off
	apply
	for n in 1 2; do
		check ethtool on sw ethtool -K "h$n" gro on
		check ethtool on "h$n" ethtool -K eth0 tso off
		tcp "f$n" "h$n" h3 count=3000000
	done
	run_traffic
	expect_lossless sw h1 h2
	expect_drained sw
	flow f1.received == 3000000
	flow f2.received == 3000000
	sum sw 3.pause_tx '>' 0
	counter sw:h3.3.bytes '<=' "${port[sw:h3.3.packets]} * $FRAME"
	result "TCP with GSO and GRO goes as single frames, and is lossless"
}

several_priorities()
{
	star 3
	ports "${TWO_LOSSLESS[@]}"
	udp four1 h1 h3 count=400 tos="$ROCE_4"
	udp four2 h2 h3 count=400 tos="$ROCE_4"
	flood
	expect_intact "${flows[@]}" four1 four2
	expect_lossless sw
	counter sw:h1.3.pause_tx '>' 0
	counter sw:h1.4.pause_tx '>' 0
	result "two lossless priorities are paused each for itself"
}

mtu_change()
{
	local each

	star 3
	ports delay 100us
	apply
	incast 2 h3 count=800
	start_traffic
	await sw:h1.3.pause_tx '>' 0
	for each in "${ports[@]}"; do
		queue_ip "${each%:*}" link set dev "${each#*:}" mtu 9000
	done
	apply
	wait_traffic
	expect_intact "${flows[@]}"
	flood size=9014
	expect_intact "${flows[@]}"
	expect_lossless sw
	result "the MTU rises under load, and jumbo frames are then lossless"

	lossless sw:h1 pool "${port[sw:h1.pool.reserved]}"
	apply
	ip -n "${NS}sw" link set h1 mtu 16000 2>/dev/null
	expect "ip's status" $? '!=' 0
	expect "the MTU" "$(on sw cat /sys/class/net/h1/mtu)" == 9000
	result "an MTU whose headroom the pool cannot hold is refused"
}

require_virtual_time
require ethtool
run_cases bridged trust_pcp routed_vlans ipv6 jumbo udp_gso tcp_gso several_priorities mtu_change
