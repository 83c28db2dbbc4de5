#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: vm sim
#
# Crafted CNPs, sent from the switch to h1 while it writes slowly to h2.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"
source "$(dirname "$0")/lib/trace.sh"

# inject NAME IP_PACKET
inject()
{
	frame "$1" sw:h1 "${mac_h1//:/}0200000000ff0800$2"
}

# cnp QPN
cnp()
{
	printf '8100ffff40%06x%040d' "$1" 0
}

expect_shown()
{
	expect_match "rdma resource" "$(on h1 rdma -dd resource show qp link "$NS"h1/1)" "$1"
}

crafted()
{
	local good unknown foreign multicast datagram h1=10.0.1.1 h2=10.0.2.1

	require /usr/bin/python3
	attach sw h1
	mac_h1=$mac_a
	attach sw h2
	lossless_all rate 1mbit
	apply
	add_nics
	# No recovery, so that a cut stays to be seen.
	set_cc h1 profile=paper rpg_time_reset=1000000000 dce_tcp_rtt=1000000000
	start_flows bytes=1000000000 write h1 h2

	read -rd '' good unknown foreign multicast datagram < <(/usr/bin/python3 -IS "$lib/craft.py" \
		"$h2" "$h1" "$(cnp "${flow[ready]}")" "$h2" "$h1" "$(cnp 9999)" \
		10.0.2.77 "$h1" "$(cnp "${flow[ready]}")" "$h2" "$h1" "$(cnp 0xffffff)" \
		"$h2" "$h1" "$(cnp 1)")
	inject unknown "$unknown"
	inject foreign "$foreign"
	inject multicast "$multicast"
	inject datagram "$datagram"
	inject corrupt "${good:0:80}ff${good:82}"
	# The UDP length leaves only the BTH.
	inject short "${good:0:48}0014${good:52}"
	run_traffic linger=1ms
	check "six CNPs ignored" wait_for 10 nic_is h1.rp_cnp_ignored == 6
	expect "CNPs handled" "${nic[h1.rp_cnp_handled]}" == 0
	expect_shown "drv_rate 1000000 "
	result "CNPs for no connected QP, from the wrong address, corrupt or short slow nothing"

	trace rxe/rxe_cc_rate
	inject good "$good"
	run_traffic linger=1ms
	check "one CNP handled" wait_for 10 nic_is h1.rp_cnp_handled == 1
	expect_shown "drv_rate 500000 drv_alpha 1024"
	result "control: the peer's CNP halves the rate, as rdma resource shows"

	expect_traced "qpn=${flow[ready]} rate=500000 alpha=1024 cnp=1" 1
	result "the tracepoint shows it too"
}

run_cases crafted
