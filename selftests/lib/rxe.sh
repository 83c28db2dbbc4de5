# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a selftest of rxe sources. Each host's device has its namespace's name.
#
#   star 2; lossless_all rate 20mbit; apply; add_nics
#   set_cc h1 algorithm=none
#   run_flows bytes=100000 write h1 h2     ${flow[0.bytes]}: see rxe_flows
#   read_nics h1                           ${nic[h1.rp_cnp_handled]}

# shellcheck source-path=SCRIPTDIR
# shellcheck disable=SC2034 # for the scripts that source this
source "${BASH_SOURCE[0]%/*}/selftest.sh"

declare -A nic flow
hosts=()

# Of a full packet at a path MTU of 1024 over IPv4: its payload, and all it takes of the wire.
PAYLOAD=1024
WIRE=1106

# add_nics: an rxe device on every host's eth0.
add_nics()
{
	local node

	require rdma
	hosts=()
	for node in "${nodes[@]}"; do
		[[ $node == h* ]] || continue
		hosts+=("$node")
		on "$node" rdma link add "$NS$node" type rxe netdev eth0 || bail_out "no rxe on $node"
	done
	# The next case uses the same names, and a namespace takes its device along only later.
	defer remove_nics
}

remove_nics()
{
	local host

	for host in "${hosts[@]}"; do
		on "$host" rdma link delete "$NS$host" 2>/dev/null
	done
	return 0
}

# set_cc HOST|all NAME=VALUE...
set_cc()
{
	local host list=("$1")

	[[ $1 == all ]] && list=("${hosts[@]}")
	for host in "${list[@]}"; do
		# shellcheck disable=SC2016 # for the inner shell
		on "$host" sh -ec 'for s; do echo "${s#*=}" >"$0/${s%%=*}"; done' \
			"/sys/class/infiniband/$NS$host/cc" "${@:2}" || return
	done
}

# cc HOST NAME: print it.
cc()
{
	on "$1" cat "/sys/class/infiniband/$NS$1/cc/$2"
}

# read_nics [HOST...]: all of them, unless told. ${nic[all.NAME]} is the sum over those read.
read_nics()
{
	local host words i list=("$@")

	(($#)) || list=("${hosts[@]}")
	nic=()
	# The core keeps counters for 10 ms.
	nap 0.011
	for host in "${list[@]}"; do
		read -rd '' -a words < <(on "$host" rdma statistic show link "$NS$host/1")
		for ((i = 2; i < ${#words[@]}; i += 2)); do
			nic[$host.${words[i]}]=${words[i + 1]}
			nic[all.${words[i]}]=$((${nic[all.${words[i]}]:-0} + words[i + 1]))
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
	rxe_flows "${words[@]}" >"$scratch/flows" &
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
	share=$(($1 * 8 * WIRE / PAYLOAD * 1000000 / ($3 / 1000 * $2 / 1000)))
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

# is_listening HOST COUNT: on that many TCP ports.
is_listening()
{
	local sockets

	mapfile -t sockets < <(on "$1" ss -Hltn)
	((${#sockets[@]} >= $2))
}
