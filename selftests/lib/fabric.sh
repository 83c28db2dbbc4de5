# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Hosts and switches as namespaces, joined by default veth pairs. Calls queue up "ip" and "tc"
# commands, and "apply" runs them with a process or two for each namespace.
#
# A port is NODE:DEVICE. A host has eth0; a switch names each port after the node it leads to.
# Host hN is 10.0.N.1 and fd00:N::1 (N in decimal), and its switch port is .254 and ::fe.

# shellcheck disable=SC2034 # for the scripts that source this
declare -A address address6
declare -A ip_queue tc_queue gateway
nodes=()
ports=()
trunks=0
# Every namespace is $NS followed by its node's name.
NS=lossless$$-
# The MTU of links made from now on, and whether they get IPv6.
MTU=1500
IPV6=0

# on NODE PROGRAM...
on()
{
	ip netns exec "$NS$1" "${@:2}"
}

# queue_ip NODE WORDS... and queue_tc NODE WORDS...
queue_ip()
{
	ip_queue[$1]+="${*:2}"$'\n'
}

queue_tc()
{
	tc_queue[$1]+="${*:2}"$'\n'
}

node()
{
	[[ " ${nodes[*]} " == *" $1 "* ]] && return
	((${#nodes[@]})) || defer fabric_down
	nodes+=("$1")
	queue_ip . netns add "$NS$1"
	queue_ip "$1" link set lo up
}

# cable PORT PORT: a veth pair with no addresses. Sets $mac_a and $mac_b.
cable()
{
	local port

	node "${1%:*}"
	node "${2%:*}"
	printf -v mac_a 02:00:00:00:%02x:0a $((${#ports[@]} / 2))
	mac_b=${mac_a%a}b
	queue_ip . link add name "${1#*:}" netns "$NS${1%:*}" address "$mac_a" mtu "$MTU" type veth \
		peer name "${2#*:}" netns "$NS${2%:*}" address "$mac_b" mtu "$MTU"
	for port in "$1" "$2"; do
		ports+=("$port")
		# With no link-local address a port sends nothing unasked, and counters are exact.
		queue_ip "${port%:*}" link set dev "${port#*:}" addrgenmode none
		queue_ip "${port%:*}" link set dev "${port#*:}" up
	done
}

# addresses PORT SUBNET SUBNET6 OWN OWN6 PEER PEER6 PEER_MAC
# Neighbours are permanent, since unresolved ones drop packets outside the qdisc.
addresses()
{
	local node=${1%:*} device=${1#*:}

	queue_ip "$node" address add "$2.$4/24" dev "$device"
	queue_ip "$node" neighbour add "$2.$6" lladdr "$8" dev "$device"
	((IPV6)) || return 0
	queue_ip "$node" address add "$3::$5/64" dev "$device" nodad
	queue_ip "$node" neighbour add "$3::$7" lladdr "$8" dev "$device"
}

# attach SWITCH HOST...: routed links to hosts named h1 to h254.
attach()
{
	local switch=$1 host n

	for host in "${@:2}"; do
		n=${host#h}
		cable "$host:eth0" "$switch:$host"
		addresses "$host:eth0" "10.0.$n" "fd00:$n" 1 1 254 fe "$mac_b"
		addresses "$switch:$host" "10.0.$n" "fd00:$n" 254 fe 1 1 "$mac_a"
		address[$host]=10.0.$n.1
		address6[$host]=fd00:$n::1
		queue_ip "$host" route add default via "10.0.$n.254"
		((IPV6)) && queue_ip "$host" route add default via "fd00:$n::fe"
	done
	return 0
}

# trunk SWITCH SWITCH: a routed link between switches.
trunk()
{
	local n=$((++trunks))

	cable "$1:$2" "$2:$1"
	addresses "$1:$2" "10.1.$n" "fd01:$n" 1 1 2 2 "$mac_b"
	addresses "$2:$1" "10.1.$n" "fd01:$n" 2 2 1 1 "$mac_a"
	gateway[$1:$2]="$n 2"
	gateway[$2:$1]="$n 1"
}

# route SWITCH NEXT_SWITCH HOST...
route()
{
	local subnet=${gateway[$1:$2]% *} peer=${gateway[$1:$2]#* } host

	for host in "${@:3}"; do
		queue_ip "$1" route add "10.0.${host#h}.0/24" via "10.1.$subnet.$peer"
		((IPV6)) && queue_ip "$1" route add "fd00:${host#h}::/64" via "fd01:$subnet::$peer"
	done
	return 0
}

# star N: hosts h1 to hN on the switch sw.
star()
{
	local n

	for ((n = 1; n <= $1; n++)); do
		attach sw "h$n"
	done
}

# lossless_all WORDS...: a new qdisc, with counters at zero, on every port.
lossless_all()
{
	local port

	((++qdisc_handle))
	for port in "${ports[@]}"; do
		queue_tc "${port%:*}" qdisc replace dev "${port#*:}" root handle "$qdisc_handle:" \
			lossless "$@"
	done
}

# lossless PORT WORDS...: change one port.
lossless()
{
	queue_tc "${1%:*}" qdisc change dev "${1#*:}" root lossless "${@:2}"
}

# Any node whose name does not start with h forwards.
apply_ip()
{
	local forward="net.ipv4.ip_forward=1"

	((IPV6)) && forward+=" net.ipv6.conf.all.forwarding=1"
	# shellcheck disable=SC2086 # a list of settings
	[[ $1 == h* || ${ip_queue[$1]} != "link set lo up"* ]] || on "$1" sysctl -qw $forward
	ip -n "$NS$1" -batch - <<<"${ip_queue[$1]}"
}

# Run what is queued. What tc said, such as warnings, is left in $tc_said.
apply()
{
	local node

	[[ -z ${ip_queue[.]-} ]] || ip -batch - <<<"${ip_queue[.]}" || bail_out "ip failed"
	: >"${scratch:?}/tc"
	for node in "${nodes[@]}"; do
		[[ -z ${ip_queue[$node]-} ]] || apply_ip "$node" || bail_out "ip failed on $node"
	done
	for node in "${nodes[@]}"; do
		[[ -z ${tc_queue[$node]-} ]] ||
			tc -n "$NS$node" -batch - <<<"${tc_queue[$node]}" 2>>"$scratch/tc" ||
			bail_out "tc failed on $node: $(<"$scratch/tc")"
	done
	IFS= read -rd '' tc_said <"$scratch/tc"
	ip_queue=()
	tc_queue=()
}

fabric_down()
{
	local node commands=

	for node in "${nodes[@]}"; do
		commands+="netns delete $NS$node"$'\n'
	done
	ip -force -batch - <<<"$commands" 2>/dev/null
	nodes=()
	ports=()
	trunks=0
}
