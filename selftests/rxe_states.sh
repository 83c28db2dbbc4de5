#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: sim
#
# What a queue pair does in the error state, and after a reset.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

fabric()
{
	require rxe_states
	star 2
	lossless_all rate 100mbit
	apply
	add_nics
}

last_wqe()
{
	local life="ready 0, failed 1, later 0"

	fabric
	expect_same "the count of events" "$(rxe_states last_wqe "$NS"h1 "$NS"h2)" "$life; $life"
	result "a queue pair on an SRQ reports its last WQE once each time that it fails"
}

idle()
{
	fabric
	set_cc h1 min_ack_timeout=0
	check "rxe_states" rxe_states idle "$NS"h1 "$NS"h2
	read_nics h1
	expect "control: responses" "${nic[h1.rcvd_pkts]}" '>' 1
	expect "timeouts" "${nic[h1.local_ack_timeout_err]}" == 0
	result "a reset ends the wait for a response"
}

reuse()
{
	fabric
	expect_same "the next request" "$(rxe_states reuse "$NS"h1 "$NS"h2)" "success, 42"
	read_nics h1
	expect "requests sent" "${nic[h1.sent_pkts]}" == 2
	result "a queue pair that was reset during a READ works again"
}

hurry()
{
	fabric
	check "rxe_states" rxe_states hurry "$NS"h1 "$NS"h2
	result "a reset waits for tasks that have yet to run"
}

run_cases last_wqe idle reuse hurry
