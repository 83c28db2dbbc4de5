#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: vm sim
# turn: quiet
# timeout: 600
#
# Incasts of unmodified ib_write_bw with its default timeouts: lossy, with PFC, and with DCQCN.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/incast.sh"

run_and_note()
{
	local key figures=

	incast_run "$1"
	for key in share jain drops pause_tx ecn_marked cnps resent queue late_ms; do
		figures+=" $key=${incast[$1.$key]}"
	done
	note "$1:$figures"
}

expect_lossless()
{
	expect "drops" "${incast[$1.drops]} + ${incast[$1.headroom_drops]}" == 0
	expect "packets sent twice" "${incast[$1.resent]}" == 0
}

expect_full()
{
	expect_between "thousandths of the payload rate" "${incast[$1.share]}" 900 1020
}

three_ways()
{
	incast_fabric "$1"

	INCAST_MS=2000 run_and_note lossy
	expect "drops" "${incast[lossy.drops]}" '>' 0
	expect "packets sent twice" "${incast[lossy.resent]}" '>' 0
	expect "pauses" "${incast[lossy.pause_tx]}" == 0
	result "$1:1 without PFC drops"

	run_and_note pfc
	expect_lossless pfc
	expect "pauses" "${incast[pfc.pause_tx]}" '>' 0
	expect "CNPs" "${incast[pfc.cnps]}" == 0
	result "$1:1 with PFC alone pauses, and loses and resends nothing"

	run_and_note dcqcn
	expect_lossless dcqcn
	expect "marks" "${incast[dcqcn.ecn_marked]}" '>' 0
	expect "CNPs" "${incast[dcqcn.cnps]}" '>' 0
	result "$1:1 with DCQCN marks and notifies, and loses and resends nothing"

	local name="$1:1 fills the link, and DCQCN is fair with under a fifth of the pauses"

	if fell_behind pfc dcqcn; then
		skip "$name" "this machine could not keep up with the link"
		return
	fi
	expect_full pfc
	expect_full dcqcn
	expect "Jain index in thousandths" "${incast[dcqcn.jain]}" '>=' 950
	expect "pauses" "${incast[dcqcn.pause_tx]}" '<' "${incast[pfc.pause_tx]} / 5"
	result "$name"
}

four()
{
	three_ways 4
}

eight()
{
	three_ways 8
}

run_cases four eight
