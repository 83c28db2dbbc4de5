#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# 802.1Qaz: strict and weighted priorities compete for the link to h4. Each flow has a sender of
# its own and a lossless priority, so its queue stays full.
#
#   h1 (priority 1) ---+
#   h2 (priority 2) --- sw --- h4
#   h3 (priority 3) ---+
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"

# egress WORDS...
egress()
{
	star 4
	ports dscp-prio 8:1 16:2 prio-pfc 1:on 2:on watchdog off
	lossless sw:h4 "$@"
	apply
}

# offer N [KEY=VALUE...]: flow pN, on priority N, for four slots.
offer()
{
	local tos=(0 34 66 "$ROCE")

	udp "p$1" "h$1" h4 "tos=${tos[$1]}" time=400ms slot=100ms "${@:2}"
}

# expect_share FLOW SLOT PERCENT [FRAME_SIZE]: of the link's 1,250,000 bytes in that slot.
expect_share()
{
	expect_between "$1's share in slot $2, in tenths of a point," \
		"${got[$1.slot.$2]} * (${4:-$FRAME} + 24) / 1250" "$3 * 10 - 30" "$3 * 10 + 30"
}

# weights A B C
weights()
{
	egress prio 1 weight "$1" prio 2 weight "$2" prio 3 weight "$3"
	offer 1
	offer 2
	offer 3
	run_traffic
	expect_share p1 2 "100 * $1 / ($1 + $2 + $3)"
	expect_share p2 2 "100 * $2 / ($1 + $2 + $3)"
	expect_share p3 2 "100 * $3 / ($1 + $2 + $3)"
	expect_intact p1 p2 p3
	result "shares are within 3 points of the weights $1:$2:$3"
	clean_up
}

shares()
{
	weights 10 30 60
	weights 90 9 1
	weights 1 1 1
}

frame_sizes()
{
	egress prio 1 weight 50 prio 2 weight 50
	offer 1 size=300
	offer 2
	run_traffic
	expect_share p1 2 50 300
	expect_share p2 2 50
	result "shares are of the link's time, whatever the frame size"
}

lending()
{
	egress prio 1 weight 10 prio 2 weight 30 prio 3 weight 60
	offer 1
	offer 2
	offer 3 rate=20mbit time=200ms
	udp late h3 h4 start=200ms time=200ms slot=100ms
	run_traffic
	expect_share p3 1 20
	expect_share p1 1 20
	expect_share p2 1 60
	result "unused share is lent out by weight"
	expect_share late 2 60
	expect_share p1 2 10
	result "and is not paid back afterwards"
}

strict()
{
	egress prio 1 strict prio 2 strict prio 3 weight 100
	offer 1
	offer 2 rate=30mbit
	offer 3
	run_traffic
	expect_share p2 2 30
	expect_share p1 2 70
	flow p3.slot.2 == 0
	result "strict priorities go first, the higher before the lower"
}

# cnp_behind_data WORDS...
cnp_behind_data()
{
	egress "$@"
	offer 2 tos="$ROCE"
	offer 3
	udp cnp h1 h4 tos="$CNP" size=74 start=100ms every=1ms count=200
	run_traffic
	expect_intact cnp
}

cnps()
{
	# One data frame in progress, at 123 us, and its own two short hops.
	cnp_behind_data trust dscp
	flow cnp.latency_max '<' "145 * $US"
	result "by default a CNP overtakes queued data"
	clean_up
	cnp_behind_data dscp-prio 48:3
	flow cnp.latency_min '>' "5 * $MS"
	result "control: on the data's priority it waits"
}

live_change()
{
	local before after

	egress prio 1 weight 80 prio 2 weight 20
	offer 1 time=10s
	offer 2 time=10s
	start_traffic
	await sw:h4.1.packets '>' 2000
	before=$(((${EPOCHREALTIME/[.,]} * US - got[epoch]) / (100 * MS) - 1))
	lossless sw:h4 prio 1 weight 25 prio 2 weight 75
	apply
	after=$(((${EPOCHREALTIME/[.,]} * US - got[epoch]) / (100 * MS) + 1))
	nap 0.25
	stop_traffic
	expect_share p1 "$before" 80
	expect_share p1 "$after" 25
	expect_share p2 "$after" 75
	expect_intact p1 p2
	result "weights change while traffic runs, and nothing is lost"
}

require_virtual_time
run_cases shares frame_sizes lending strict cnps live_change
