#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Order and completeness on several CPUs and default veth pairs, while settings change.
#
#   h1 ---+
#         s1 --- s2 --- h3
#   h2 ---+
#
# engines: vm sim
# timeout: 300

source "$(dirname "$0")/lib/qdisc.sh"

two_switches()
{
	attach s1 h1 h2
	attach s2 h3
	trunk s1 s2
	route s1 s2 h3
}

# Frames leave on the CPU of whichever sender, timer or tc call runs the qdisc, so vary them.
move_sender()
{
	taskset -pc $(($1 % cpus)) "$traffic_pid" >/dev/null
}

in_order()
{
	local round

	two_switches
	lossless_all rate 5mbit
	apply
	incast 2 h3 size=200
	udp lossy h1 h3 tos="$LOSSY" size=200 every=10ms
	start_traffic linger=10s
	for round in {1..10}; do
		move_sender "$round"
		nap 0.2
	done
	await s2:h3.3.packets '>' 8000
	stop_traffic
	expect_intact "${flows[@]}" lossy
	expect_lossless s1 s2
	result "each flow arrives whole and in order on $cpus CPUs"
	clean_up

	two_switches
	queue_tc s1 qdisc add dev s2 root netem delay 200ms gap 5 reorder 100%
	apply
	udp data h1 h3 count=50
	run_traffic
	flow data.reordered '>' 0
	result "control: the count sees a link that reorders"
}

CHANGES=(
	"rate 2mbit" "rate 5mbit" "delay 1ms" "cable 5m" "prio 3 xoff 20000" "prio 3 xoff auto"
	"prio 3 alpha 0.01" "prio 3 alpha auto" "prio 3 strict" "prio 3 weight 50" "prio 3 ecn off"
	"prio 3 ecn on" "ecn-at enqueue" "pool 10mb" "pool auto" "shared-headroom 1mb"
	"shared-headroom 0" "prio-pfc 4:on" "watchdog off" "watchdog on" "clear peaks"
	"prio 3 reserved 30000" "prio 3 reserved auto"
)

# Each change is made on both sides of s1: where frames are charged and where they wait.
changes_under_load()
{
	local change round=0

	two_switches
	lossless_all rate 5mbit
	apply
	incast 2 h3
	start_traffic linger=10s
	await s1:h1.3.pause_tx '>' 0
	for change in "${CHANGES[@]}"; do
		lossless s1:s2 "$change"
		[[ $change == rate* ]] || lossless s1:h1 "$change"
		((++round % 2)) || continue
		move_sender $((round / 2))
		apply
		nap 0.1
	done
	stop_traffic
	expect_intact "${flows[@]}"
	read_ports s1
	expect_drained s1
	result "$round changes under an incast lose and reorder nothing"
}

# Limits that fall below what is queued apply to later frames only.
changes_keep_queue()
{
	star 2
	ports watchdog off
	apply
	block h2 3
	udp data h1 h2 count=40
	start_traffic linger=30s
	await sw:h2.3.egress_bytes == "40 * $FRAME"
	lossless sw:h1 prio 3 xoff 2000 headroom 0
	lossless sw:h1 prio-pfc all:off dscp-prio 26:0 prio 3 xoff auto headroom auto
	lossless sw:h2 prio-pfc all:off dscp-prio 26:0 prio 3 limit 2000
	apply
	wait_traffic
	expect_intact data
	read_ports sw
	expect_drained sw
	result "turning PFC off and shrinking limits loses no queued packet"
}

cpus=$(nproc)
require taskset
run_cases in_order changes_under_load changes_keep_queue
