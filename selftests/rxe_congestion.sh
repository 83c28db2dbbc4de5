#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: sim
# timeout: 300
#
# What DCQCN is for, with default settings, each beside the same run on PFC alone.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

# links MBIT dcqcn|none [WORDS...]
links()
{
	virtual_time || skip_all "needs virtual time"
	lossless_all rate "$1mbit" "${@:3}"
	apply
	set_cc all "algorithm=$2"
}

# count_switches SWITCH...: sets $pauses, and expects that nothing was dropped or sent twice.
count_switches()
{
	local switch

	pauses=0
	read_ports "$@"
	for switch; do
		total "$switch" 3.pause_tx
		((pauses += total))
		total "$switch" 3.drops
		expect "$switch: drops" "$total" == 0
	done
	read_nics
	expect "packets sent twice" "${nic[all.retransmitted_pkts]}" == 0
}

# incast MBIT BYTES VERB: every other host to h1. Sets $share, $jain and $pauses.
incast()
{
	local host n words=() rates=() last=0

	for host in "${hosts[@]:1}"; do
		words+=("$3" "$host" h1)
	done
	run_flows "bytes=$2" size=250000 depth=8 "${words[@]}"
	expect_delivered
	for ((n = 0; n < flows; n++)); do
		rates+=($((10 ** 15 / ${flow[$n.ns]})))
		((${flow[$n.ns]} > last)) && last=${flow[$n.ns]}
	done
	jain "${rates[@]}"
	share $((flows * $2)) "$last" $(($1 * 1000000))
	count_switches sw
	note "$flows:1 $3 of $2 bytes at $1 Mbit/s: share=$share jain=$jain pauses=$pauses"
}

fair_incast()
{
	links "$1" dcqcn delay 1us
	incast "$@"
	expect "thousandths of the payload rate" "$share" '>=' 900
	expect "Jain index in thousandths" "$jain" '>=' 950
}

incasts()
{
	local mbit pfc_pauses

	star 9
	apply
	add_nics
	for mbit in 100 25000 400000 100000; do
		fair_incast "$mbit" 2000000 write
		fair_incast "$mbit" 10000000 write
		result "8:1 incasts at $mbit Mbit/s fill the link fairly"
	done

	fair_incast 100000 4000000 read
	expect "CNPs" "${nic[h2.rp_cnp_handled]}" '>' 0
	pfc_pauses=$pauses
	links 100000 none delay 1us
	incast 100000 4000000 read
	expect "pauses" "$pauses" '>' "5 * $pfc_pauses"
	result "so does one of READ responses, with under a fifth of the pauses of PFC alone"
}

wide_incast()
{
	star 33
	apply
	add_nics
	links 10 none
	incast 10 250000 write
	expect "pauses" "$pauses" '>' 0
	links 10 dcqcn
	incast 10 250000 write
	result "a 32:1 incast at 10 Mbit/s resends nothing"
}

# contend dcqcn|none FLOW...: at 10 Gbit/s. Sets ${shares[@]}, in thousandths of a link.
contend()
{
	local n

	links 10000 "$1" delay 1us
	run_flows bytes=1000000000000 size=16384 depth=32 warm_us=6000 time_us=16000 "${@:2}"
	shares=()
	for ((n = 0; n < flows; n++)); do
		share "${flow[$n.bytes]}" $((10 * MS)) 10000000000
		shares+=("$share")
	done
	count_switches s1 s2
	jain "${shares[@]}"
	note "$1: shares=${shares[*]} jain=$jain pauses=$pauses"
}

#   h1 h2 h3 --- s1 === s2 --- h4 h5 h6 h7 h8
two_switches()
{
	attach s1 h1 h2 h3
	attach s2 h4 h5 h6 h7 h8
	trunk s1 s2
	route s1 s2 h4 h5 h6 h7 h8
	route s2 s1 h1 h2 h3
	apply
	add_nics
}

classic_failures()
{
	# PFC shares h5's link between ports, so h4 gets as much as the trunk's three flows.
	local parking=(write h4 h5 write h1 h5 write h2 h5 write h3 h5)
	# h1 sends to idle h6, but shares the trunk with h2, which is in h5's incast.
	local victim=(write h1 h6 write h2 h5 write h4 h5 write h7 h5 write h8 h5)

	two_switches
	contend none "${parking[@]}"
	expect "the near flow's share" "${shares[0]}" '>' 450
	expect "Jain index in thousandths" "$jain" '<' 800
	result "parking lot: with PFC alone the near flow takes half"
	contend dcqcn "${parking[@]}"
	expect "Jain index in thousandths" "$jain" '>=' 950
	expect "all shares" "${shares[0]} + ${shares[1]} + ${shares[2]} + ${shares[3]}" '>=' 900
	result "parking lot: DCQCN makes it fair"

	contend none "${victim[@]}"
	expect "the victim's share" "${shares[0]}" '<' 350
	result "victim flow: with PFC alone it is slowed to the incast's pace"
	contend dcqcn "${victim[@]}"
	expect "the victim's share, of the 750 that are free" "${shares[0]}" '>' 650
	result "victim flow: DCQCN frees it"
}

run_cases incasts wide_incast classic_failures
