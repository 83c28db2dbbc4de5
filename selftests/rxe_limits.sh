#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: sim
#
# What a peer or a program cannot make a queue pair of h1 do.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

fabric()
{
	attach sw h1
	mac_h1=${mac_a//:/}
	attach sw h2
	lossless_all rate 100kbit watchdog off
	apply
	add_nics
}

# flood NAME BODY COUNT: from h2's address.
flood()
{
	local packet

	packet=$(/usr/bin/python3 -IS "$lib/craft.py" 10.0.2.1 10.0.1.1 "$2")
	frame "$1" sw:h1 "${mac_h1}0200000000ff0800$packet" count="$3" every=100us time=3600s
	run_traffic linger=1ms
}

# Requests wait behind a READ whose responses cannot leave.
waiting_requests()
{
	local write

	require /usr/bin/python3
	fabric
	set_cc h1 tx_window=102400
	start_flows time_us=3600000000 bytes=1000000000 depth=1 read h1 h2
	pause xoff sw:h1 3 65535
	run_traffic linger=1ms
	wait_for 10 port_is h1:eth0.3.paused == 1 || bail_out "h1 is not paused"

	printf -v write '0a00ffff00%06x%040d' "${flow[ready]}" 0
	flood few "$write" 4000
	check "control: none dropped" nic_is h1.rcvd_overrun_pkts == 0
	flood many "$write" 1000
	read_nics h1
	expect_between "requests dropped" "${nic[h1.rcvd_overrun_pkts]}" 700 720
	promptly eval "stop $flows_pid; :"
	result "a stalled responder holds two windows and 4,096 requests, and counts the rest as dropped"
}

no_path_mtu()
{
	fabric
	expect_match "the error" "$(rxe_flows mtu=0 write "$NS"h1 "$NS"h2 2>&1)" "Invalid argument"
	run_flows mtu=1 bytes=1000 size=1000 write h1 h2
	expect_delivered
	result "a path MTU below the least is refused"
}

run_cases waiting_requests no_path_mtu
