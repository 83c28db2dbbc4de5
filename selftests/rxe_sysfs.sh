#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: sim
#
# The files of cc/, and what they do to packets.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

fabric()
{
	star 2
	lossless_all rate 100gbit
	apply
	add_nics
}

settings()
{
	local bad

	fabric
	expect_cc h1 algorithm=dcqcn profile=tuned traffic_class=none cnp_dscp=48
	set_cc h1 profile=nvidia
	expect_cc h1 dce_tcp_g=1019 dce_tcp_rtt=1 initial_alpha_value=1023 rpg_gd=11 \
		rate_reduce_monitor_period=4 rpg_min_dec_fac=50 rpg_time_reset=300 \
		rpg_byte_reset=32767 rpg_threshold=1 rpg_ai_rate=5 rpg_hai_rate=50 rpg_min_rate=1 \
		clamp_tgt_rate=0 clamp_tgt_rate_after_time_inc=1 min_time_between_cnps=4
	result "the nvidia profile has NVIDIA's values"

	set_cc h1 rpg_hai_rate=0.125
	lossless h1:eth0 rate 25mbit
	apply
	expect_cc h1 rpg_ai_rate=0.005 rpg_time_reset=300000 rpg_hai_rate=0.125
	set_cc h1 rpg_hai_rate=auto
	expect_cc h1 rpg_hai_rate=0.05
	result "what was not given follows the port's rate"

	queue_tc h1 qdisc delete dev eth0 root
	apply
	expect_cc h1 rpg_ai_rate=2
	result "without the qdisc it follows the device's speed"

	for bad in algorithm=cubic rpg_ai_rate={0,-5,5mbit,} traffic_class=256 rpg_gd=1.5; do
		set_cc h1 "$bad" 2>/dev/null && fail "$bad was taken"
	done
	expect_cc h1 algorithm=dcqcn rpg_ai_rate=2 traffic_class=none rpg_gd=11
	expect_match "the log" "$(dmesg)" 'traffic_class takes a whole number from 0 to 255.*"256"'
	set_cc h1 algorithm=$' None\r'
	expect_cc h1 algorithm=none
	result "bad values are refused and explained"
}

classes()
{
	fabric
	run_flows tclass=3 write h1 h2
	read_ports sw
	read_nics
	expect "packets of priority 0" "${port[sw:h2.0.packets]}" == 1024
	expect "packets that arrived marked" "${nic[h2.np_ecn_marked_roce_packets]}" == 0
	result "a class with both ECN bits set leaves as ECT, and draws no CNP"

	set_cc h1 algorithm=none
	run_flows tclass=3 write h1 h2
	read_nics
	expect "packets that arrived marked" "${nic[h2.np_ecn_marked_roce_packets]}" == 1024
	expect "CNPs ignored" "${nic[h1.rp_cnp_ignored]}" == "${nic[h2.np_cnp_sent]}"
	expect "CNPs" "${nic[h2.np_cnp_sent]}" '>' 0
	result "control: with no algorithm it leaves as given, and CNPs are ignored"

	set_cc all traffic_class=106
	run_flows tclass=0 write h1 h2
	read_ports sw
	read_nics
	expect "data of priority 3" "${port[sw:h2.3.packets]}" == 1024
	expect "ACKs of priority 3" "${port[sw:h1.3.packets]}" '>' 0
	expect "data packets counted" "${nic[h1.sent_data_pkts]}" == "3 * 1024"
	result "traffic_class overrides the program's"
}

run_cases settings classes
