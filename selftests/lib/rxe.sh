# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a selftest of rxe sources. Each host's device has its namespace's name.
#
#   star 2; lossless_all rate 20mbit; apply; add_nics
#   set_cc h1 algorithm=none
#   run_flows bytes=100000 write h1 h2     ${flow[0.bytes]}: see rxe_flows
#   read_nics h1                           ${nic[h1.rp_cnp_handled]}

# shellcheck disable=SC2034 # for the scripts that source this
source "${BASH_SOURCE[0]%/*}/selftest.sh"

declare -A nic flow sysfs
hosts=()

# Of a full packet at a path MTU of 1024 over IPv4: its payload, and all it takes of the wire.
PAYLOAD=1024
WIRE=1106

# add_nics: an rxe device on every host's eth0. ${sysfs[HOST]} is its directory.
add_nics()
{
	local node

	require rdma nsenter mount umount
	hosts=()
	# After the namespaces are deleted.
	deferred+=(forget_nics)
	for node in "${nodes[@]}"; do
		[[ $node == h* ]] && hosts+=("$node")
	done
	mkdir "${hosts[@]/#/$scratch/sys.}"
	for node in "${hosts[@]}"; do
		add_nic "$node" || bail_out "no rxe on $node"
	done
}

# In exclusive mode only the namespace's own sysfs shows the device.
add_nic()
{
	local enter=(nsenter "--net=/run/netns/$NS$1") path=class/infiniband/$NS$1

	"${enter[@]}" rdma link add "$NS$1" type rxe netdev eth0 || return
	sysfs[$1]=/sys/$path
	[[ -d /sys/$path ]] && return
	sysfs[$1]=$scratch/sys.$1/$path
	"${enter[@]}" mount -n -t sysfs sysfs "$scratch/sys.$1"
}

# A namespace takes its device along only later, so the next fabric needs other names.
forget_nics()
{
	umount -qn "${hosts[@]/#/$scratch/sys.}"
	rmdir "${hosts[@]/#/$scratch/sys.}"
	NS=lossless$$-$((++fabrics))-
}

# set_cc HOST|all NAME=VALUE...
set_cc()
{
	local host setting list=("$1")

	[[ $1 == all ]] && list=("${hosts[@]}")
	for host in "${list[@]}"; do
		for setting in "${@:2}"; do
			echo "${setting#*=}" >"${sysfs[$host]}/cc/${setting%%=*}" || return
		done
	done
}

# expect_cc HOST NAME=VALUE...
expect_cc()
{
	local setting

	for setting in "${@:2}"; do
		expect_same "${setting%%=*}" "$(<"${sysfs[$1]}/cc/${setting%%=*}")" "${setting#*=}"
	done
}

# read_nics [HOST...]: all of them, unless told. ${nic[all.NAME]} is the sum over those read.
read_nics()
{
	local host file name value list=("$@")

	(($#)) || list=("${hosts[@]}")
	nic=()
	# The core keeps counters for 10 ms, in jiffies.
	nap 0.02
	for host in "${list[@]}"; do
		for file in "${sysfs[$host]}"/ports/1/hw_counters/*; do
			name=${file##*/}
			read -r value <"$file"
			nic[$host.$name]=$value
			nic[all.$name]=$((${nic[all.$name]:-0} + value))
		done
	done
}

# nic_is HOST.NAME OPERATOR NUMBER: read afresh and compare; made for wait_for.
nic_is()
{
	read_nics "${1%%.*}"
	eval "(( ${nic[$1]:?} $2 $3 ))"
}

# start_flows WORDS...: in the background. ${flow[ready]} is the first source's queue pair.
start_flows()
{
	local word words=() key value

	require rxe_flows
	for word; do
		[[ $word == h[0-9]* ]] && word=$NS$word
		words+=("$word")
	done
	[[ -p $scratch/flows ]] || mkfifo "$scratch/flows"
	rxe_flows "${words[@]}" <"${FLOWS_INPUT:-/dev/null}" >"$scratch/flows" &
	flows_pid=$!
	defer stop "$flows_pid"
	exec {flows_out}<"$scratch/flows"
	read -r key value <&"$flows_out" || bail_out "rxe_flows did not start"
	flow=([$key]=$value)
}

# Also sets $flows to their number.
wait_flows()
{
	local key value

	flows=0
	while read -r key value; do
		flow[$key]=$value
		[[ $key == *.ns ]] && ((++flows))
	done <&"$flows_out"
	exec {flows_out}<&-
	wait "$flows_pid"
}

run_flows()
{
	start_flows "$@"
	wait_flows || bail_out "rxe_flows failed"
}

# Every flow ended, with every byte right.
expect_delivered()
{
	local n

	expect "flows" "$flows" '>' 0
	for ((n = 0; n < flows; n++)); do
		expect_same "flow $n: status" "${flow[$n.status]}" success
		expect "flow $n: done" "${flow[$n.done]}" == 1
		expect "flow $n: corrupt messages" "${flow[$n.corrupt]}" == 0
	done
}

# share BYTES NS BITS_PER_SECOND: set $share to the thousandths of that link's payload rate.
share()
{
	local wire_bits=$(($1 * 8 * WIRE / PAYLOAD)) kbit=$(($3 / 1000))

	share=$((wire_bits * 1000000 / (kbit * $2 / 1000)))
}

# jain NUMBER...: set $jain to Jain's fairness index, in thousandths.
jain()
{
	local value sum=0 squares=0 unit=1

	for value; do
		((value / unit > 100000)) && unit=$((value / 100000))
	done
	for value; do
		((value /= unit, sum += value, squares += value * value))
	done
	jain=$((squares ? sum * sum * 1000 / ($# * squares) : 0))
}

# have_sockets listening|connected PID...: their namespace has as many such TCP sockets.
have_sockets()
{
	local -A states=([listening]=0A [connected]=01)
	local state count=0

	[[ -d /proc/$2 && ! /proc/$2/ns/net -ef /proc/$$/ns/net ]] || return
	while read -r _ _ _ state _; do
		[[ $state == "${states[$1]}" ]] && ((++count))
	done <<<"$(<"/proc/$2/net/tcp")"$'\n'"$(<"/proc/$2/net/tcp6")"
	((count >= $# - 1))
}
