#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the root of a user namespace can do with the qdisc. Each control is the same set-up in a
# namespace of the real root's.
#
#   h1 --- sw --- h2
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"
source "$(dirname "$0")/lib/trace.sh"

ALLOWANCE=$((4 << 20))
PORTS=/sys/module/sch_lossless/parameters/unprivileged_ports

is_apart()
{
	[[ ! /proc/$user/ns/net -ef /proc/$$/ns/net && -n $(<"/proc/$user/gid_map") ]]
}

# fabric [NODE]: that node belongs to a user namespace.
fabric()
{
	if (($#)); then
		spawn unshare --map-root-user --net sleep infinity
		user=$!
		wait_for 10 is_apart || bail_out "no user namespace"
		node "$1"
		ip_queue[.]="netns attach $NS$1 $user"$'\n'
	fi
	star 2
}

# as_user COMMAND...: leaves $status, and what it said in $said.
as_user()
{
	said=$(nsenter --target "$user" --user --net "$@" 2>&1)
	status=$?
}

works()
{
	fabric sw
	lossless_all rate 10mbit
	link_rate h2 2mbit
	apply
	as_user tc qdisc change dev h1 root lossless prio 3 xoff 10000
	expect "tc's status" "$status" == 0
	udp data h1 h2 count=100
	run_traffic
	expect_intact data
	read_ports sw
	counter sw:h1.3.pause_tx '>' 0
	result "a user's switch pauses, and loses nothing"
}

# hoard PORT COUNTER WORDS...: set $held to what stays of 9 MB.
hoard()
{
	queue_tc "${1%:*}" qdisc add dev "${1#*:}" root lossless prio 0 limit 1gb "${@:3}"
	apply
	udp data h1 h2 count=1000 size=9014 tos="$LOSSY" rate=1gbit
	run_traffic linger=1ms
	read_ports "${1%:*}"
	held=$(((${got[data.sent]} - ${port[$1.0.$2]}) * 9014))
	clean_up
}

memory()
{
	local MTU=9000 place places=("sw:h2 drops rate 8kbit" "sw:h1 rx_drops rx-rate 0")

	# On a slow CPU the first frames would leave the cable before the last entered it.
	virtual_time && places+=("sw:h2 drops rate 1gbit delay 1s")
	for place in "${places[@]}"; do
		fabric sw
		# shellcheck disable=SC2086 # words
		hoard $place
		expect_between "bytes held with '$place'" "$held" "$ALLOWANCE / 8" "$ALLOWANCE"
		fabric
		# shellcheck disable=SC2086
		hoard $place
		expect "control: bytes held with '$place'" "$held" '>' "2 * $ALLOWANCE"
	done
	result "a user's port holds 4 MiB at most, in its queues, its NIC or its cable"
}

# Each leaves the port with work that never ends.
refreshing()
{
	queue_tc sw qdisc add dev h1 root lossless rate 10tbit rx-rate 0 prio 3 xoff 2000
	apply
	udp data h1 h2 count=3
}

tripping()
{
	queue_tc sw qdisc add dev h2 root lossless rate 8kbit \
		watchdog detect 1us restore 1us action alert
	apply
	pause xoff h2:eth0 3 65535
	udp data h1 h2 count=1 start=1ms
}

# timers STORM: set $fired to the port's timers in 10 ms of it.
timers()
{
	"$1"
	run_traffic linger=0
	trace timer/hrtimer_expire_entry
	nap 0.01
	fired=$(grep -c function=lossless_timer "$trace")
	clean_up
}

storms()
{
	local storm

	# The controls would leave a real CPU no time for anything else.
	virtual_time || return 0
	for storm in refreshing tripping; do
		fabric sw
		timers "$storm"
		expect_between "timers while $storm" "$fired" 1 11
		fabric
		timers "$storm"
		expect "control: timers while $storm" "$fired" '>' 1000
	done
	result "a user's port fires one timer a millisecond"
}

few_ports()
{
	defer eval "echo $(<"$PORTS") >$PORTS"
	fabric sw
	apply
	wait_for 10 qdisc_is_unused || bail_out "sch_lossless is in other use"
	echo 1 >"$PORTS"
	as_user tc qdisc add dev h1 root lossless prio 3 xon 2 xoff 1
	expect "the status of an impossible port" "$status" != 0
	as_user tc qdisc add dev h1 root lossless
	expect "the first port's status" "$status" == 0
	as_user tc qdisc add dev h2 root lossless
	expect_match "the second port's refusal" "$said" unprivileged_ports
	check "root is not limited" tc -n "$NS"h1 qdisc add dev eth0 root lossless
	as_user tc qdisc delete dev h1 root
	as_user tc qdisc add dev h2 root lossless
	expect "its status once the first has gone" "$status" == 0
	result "user namespaces get unprivileged_ports ports between them"
}

other_switch()
{
	local pool

	fabric h1
	queue_tc sw qdisc add dev h2 root lossless rate 1mbit
	queue_tc sw qdisc add dev h1 root lossless
	# This class is the stamp of the switch's first port, and of priority 3.
	queue_tc h1 qdisc add dev eth0 clsact
	queue_tc h1 filter add dev eth0 egress matchall classid 1:8003
	apply
	udp data h1 h2 count=10
	run_traffic
	expect_intact data
	read_ports sw
	counter sw:h2.3.ingress_peak == 0
	counter sw:h1.3.ingress_peak '>' 0
	result "a forged stamp charges no other port"

	pool=${port[sw:h1.pool.size]}
	as_user tc qdisc add dev eth0 root lossless pool 1gb
	expect "the status of the user's own pool" "$status" == 0
	as_user tc -n "$NS"sw qdisc change dev h1 root lossless pool 1gb
	expect_match "changing the other switch" "$said" "not permitted"
	as_user rdma link add mine type rxe netdev eth0
	expect_match "adding an rxe device" "$said" "not permitted"
	read_ports sw
	counter sw:h1.pool.size == "$pool"
	result "a user changes no other switch, and adds no rxe device"
}

[[ -n ${ROCELAB_ENGINE-} ]] || skip_all "changes a module parameter, so it runs only in a guest"
require unshare nsenter rdma
run_cases works memory storms few_ports other_switch
