#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Seeded rounds, each of which loads a fabric, brings it into some state, and takes everything
# away in some order. ROUNDS says how many, and SEED the first. A kernel warning fails the guest,
# and the qdisc gives one if a namespace ends with bytes in its pool.
#
#   h1 --- sw --- h2
#         /  \
#       out---in     a loop, which deadlocks what is routed into it
#
# engines: sim debug
# timeout: 300

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

STATES=(running paused throttled deadlocked changing)
RECOVERIES=(recovery=go-back-n recovery=selective spray=on)
# The module is sch_lossless only at the end: until its last qdisc has gone, it is in use.
STEPS=(process queue_pairs "rdma_link h1" "rdma_link h2" "qdisc h1 eth0" "qdisc sw h1"
       "qdisc sw h2" "qdisc sw out" "qdisc h2 eth0" "veth h1 eth0" "veth sw h2" "veth sw in"
       "namespace h1" "namespace h2" module)
# Of memory that cannot be reclaimed, over the last nine tenths of a long run.
GROWTH_KB=1024

fabric()
{
	star 2
	cable sw:out sw:in
	queue_ip sw neighbour add 10.9.0.1 lladdr "$mac_b" dev out
	# A port that stays, to show the pool.
	queue_ip sw link add witness type dummy
	queue_tc sw qdisc add dev witness root lossless
	lossless_all rate 10mbit delay 1ms watchdog off prio 3 xoff 8000
}

running()
{
	wait_for 10 port_is sw:h2.3.packets '>' 10
}

paused()
{
	tc -n "$NS"h2 qdisc change dev eth0 root lossless rx-rate 0 &&
		wait_for 10 port_is h1:eth0.3.paused == 1
}

# NSCC takes no CNP, so marks are the sign.
throttled()
{
	set_cc all rpg_max_rate=4 &&
		tc -n "$NS"sw qdisc change dev h2 root lossless rate 1mbit \
			prio 3 ecn min 0 max 1000 probability 1 &&
		wait_for 10 port_is sw:h2.3.ecn_marked '>' 2
}

# The loop must be slower than the slowest CPU, or nothing queues in it.
deadlocked()
{
	tc -n "$NS"sw qdisc change dev out root lossless rate 500kbit &&
		ip -n "$NS"sw route add 10.0.2.1 via 10.9.0.1 dev out onlink &&
		wait_for 10 port_is sw:out.3.paused == 1
}

change_for_ever()
{
	local n algorithms=(none nscc dcqcn)
	local words=("rate 2mbit" "prio-pfc 3:off" "prio-pfc 3:on" "rx-rate 1mbit" "balance flowlet"
		       "watchdog detect 1ms restore 1ms action drop" "rate 10mbit")

	for ((n = 0; ; n++)); do
		echo "qdisc change dev h$((n % 2 + 1)) root lossless ${words[n % ${#words[@]}]}"
		((n % 5)) || echo "qdisc replace dev h2 root handle $((n % 999 + 1000)): lossless" \
				  "rate 10mbit"
		set_cc h1 "algorithm=${algorithms[n % 3]}" 2>/dev/null
		nap 0.005
	done
}

changing()
{
	running || return
	change_for_ever > >(exec tc -n "$NS"sw -force -batch - 2>/dev/null) &
	changer=$!
	nap 0.05
}

# Each step may find that an earlier one has taken its object along.
process()
{
	kill -KILL "$flows_pid"
}

queue_pairs()
{
	kill -USR1 "$flows_pid" && read -r _ <&"$flows_out"
}

rdma_link()
{
	nsenter "--net=/run/netns/$NS$1" rdma link delete "$NS$1"
}

qdisc()
{
	tc -n "$NS$1" qdisc delete dev "$2" root
}

veth()
{
	ip -n "$NS$1" link delete "$2"
}

namespace()
{
	ip netns delete "$NS$1"
}

module()
{
	rmmod rdma_rxe
}

# shuffle WORD...: into $order.
shuffle()
{
	local word at

	order=()
	for word; do
		at=$((RANDOM % (${#order[@]} + 1)))
		order=("${order[@]:0:at}" "$word" "${order[@]:at}")
	done
}

# With $together, the steps race.
take_away()
{
	local step racing=()

	for step in "${order[@]}"; do
		if ((together)); then
			$step &>/dev/null &
			racing+=($!)
		else
			$step &>/dev/null
		fi
	done
	((together)) && wait "${racing[@]}"
	[[ -z $changer ]] || stop "$changer"
	wait "$flows_pid" 2>/dev/null
	exec {flows_out}<&-

	check "rdma_rxe has gone" test ! -d /sys/module/rdma_rxe
	[[ ! -e /run/netns/${NS}sw ]] ||
		check "the pool is empty" wait_for 10 port_is sw:witness.pool.used == 0
	clean_up
	wait_for 10 qdisc_is_unused && rmmod sch_lossless
}

round()
{
	local state=${STATES[$1 % ${#STATES[@]}]} recovery together changer='' start
	local steps=("${STEPS[@]}")

	RANDOM=$1
	recovery=${RECOVERIES[RANDOM % ${#RECOVERIES[@]}]}
	together=$((RANDOM % 2))
	((RANDOM % 2)) || steps+=("namespace sw")
	shuffle "${steps[@]}"

	fabric
	apply
	add_nics
	set_cc all "$recovery"
	start_flows bytes=1000000000 size=16384 depth=4 write h1 h2 read h1 h2 send h2 h1 2>/dev/null
	check "reaching the state" "$state"

	start=${EPOCHREALTIME/[.,]}
	promptly take_away 2>/dev/null
	((took = ${EPOCHREALTIME/[.,]} - start, slowest = took > slowest ? took : slowest))
	modprobe -a sch_lossless rdma_rxe || bail_out "the modules do not load again"
	((!tap_case_failed)) || ! note "SEED=$1: $state, $recovery, together=$together:" "${order[*]/%/,}"
}

unreclaimable()
{
	local name size

	memory=0
	while read -r name size _; do
		[[ $name == @(SUnreclaim|VmallocUsed|Percpu): ]] && ((memory += size))
	done </proc/meminfo
	return 0
}

rounds()
{
	local first=${SEED:-1} count=${ROUNDS:-5} slowest=0 took memory settled n

	# Namespaces that leaked would soon leave no room for a fabric.
	echo 12 >/proc/sys/user/max_net_namespaces
	for ((n = 0; n < count; n++)); do
		((n == count / 10)) && unreclaimable && settled=$memory
		round $((first + n)) || break
	done
	note "$n rounds; the slowest teardown took $((slowest / 1000)) ms"
	result "$count rounds of teardown each end in time, with the pool empty and the modules unloaded"

	((n >= 100)) || return 0
	unreclaimable
	note "unreclaimable memory went from $settled to $memory kB"
	expect "its growth" "$memory - $settled" '<' "$GROWTH_KB"
	result "memory is flat"
}

[[ -n ${ROCELAB_ENGINE-} ]] || skip_all "unloads the modules, so it runs only in a guest"
require rmmod modprobe
run_cases rounds
