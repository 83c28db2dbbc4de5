#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: vm sim
# timeout: 300
#
# Every byte of every verb arrives under pause and under loss, and nothing is resent without
# loss. h1 and h2 send to h3 through one switch, at 20 Mbit/s. PSNs wrap in each flow.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

fabric()
{
	star 3
	lossless_all rate 20mbit "$@"
	apply
	add_nics
}

# two_flows VERB [KEY=VALUE...]: sets $resent to the packets that were sent twice.
two_flows()
{
	read_nics
	resent=${nic[all.retransmitted_pkts]}
	run_flows bytes=400000 size=40001 "${@:2}" "$1" h1 h3 "$1" h2 h3
	expect_delivered
	read_nics
	resent=$((${nic[all.retransmitted_pkts]} - resent))
}

under_pause()
{
	local verb pauses=0

	fabric prio 3 ecn off
	for verb in write send read "send uc=1"; do
		# shellcheck disable=SC2086 # a verb and its keys
		two_flows $verb
		read_ports sw
		total sw 3.pause_tx
		expect "pauses so far" "$total" '>' "$pauses"
		pauses=$total
		expect "packets sent twice" "$resent" == 0
		result "$verb is intact under pause"
	done
}

under_loss()
{
	local verb

	fabric
	lossless sw:h1 loss 0.02
	lossless sw:h2 loss 0.02
	lossless sw:h3 loss 0.02
	apply
	# Lost tails wait for the timer, and here nothing else delays an ACK for long.
	set_cc all min_ack_timeout=200000
	for verb in write send read; do
		two_flows "$verb" bytes=200000 size=10001 depth=2
		expect "packets sent twice" "$resent" '>' 0
		result "$verb is intact when 2% of packets and ACKs are lost"
	done
	expect "packets out of sequence" "${nic[all.out_of_sequence]}" '>' 0
	result "packets out of sequence are counted"
}

# Stock rxe fails the queue pair, or answers a READ with an RNR NAK.
dropped_by_own_qdisc()
{
	local verb

	fabric
	lossless h1:eth0 prio 0 limit 5kb
	apply
	set_cc all min_ack_timeout=200000
	for verb in write read; do
		run_flows tclass=0 bytes=24000 size=12000 "$verb" h1 h3
		expect_delivered
	done
	read_ports h1
	read_nics
	expect "drops" "${port[h1:eth0.0.drops]}" '>' 0
	expect "RNR NAKs" "${nic[h1.send_rnr_err]}" == 0
	result "a drop in the host's own queue is recovered"
}

# storm_then_write PORT MILLISECONDS
storm_then_write()
{
	start_flows bytes=1000000 write h1 h3
	storm storm "$1" 3 0 "$2"
	run_traffic linger=1ms
	wait_flows
	read_nics
}

no_loss_no_resend()
{
	fabric watchdog off
	set_cc h1 rpg_max_rate=1
	run_flows bytes=60000 size=60000 write h1 h3
	expect_delivered
	read_nics
	expect "packets sent twice" "${nic[all.retransmitted_pkts]}" == 0
	result "a flow paced far slower than its timeout resends nothing"

	virtual_time || return 0
	set_cc h1 rpg_max_rate=auto
	storm_then_write h3:eth0 10000
	expect_delivered
	expect "time in ms" "${flow[0.ns]} / $MS" '>' 10000
	expect "timeouts" "${nic[all.local_ack_timeout_err]}" == 0
	result "nor does one whose path is paused for ten seconds"

	set_cc all min_ack_timeout=0 algorithm=none
	run_flows timeout=12 bytes=400000 write h1 h3 write h2 h3
	read_nics
	expect "timeouts" "${nic[all.local_ack_timeout_err]}" '>' 0
	expect "packets sent twice" "${nic[all.retransmitted_pkts]}" '>' 0
	result "control: without the floor, a queue is taken for loss"
}

# With 7 retries, which stock rxe takes to mean for ever.
dead_peer()
{
	local verb

	fabric
	lossless sw:h3 loss 1
	apply
	virtual_time || set_cc h1 min_ack_timeout=0
	for verb in "write h1 h3" "read h3 h1"; do
		# shellcheck disable=SC2086 # a flow
		run_flows bytes=10000 size=10000 $verb
		expect_match "$verb: status" "${flow[0.status]}" "retry counter exceeded"
	done
	read_nics h1
	expect "timeouts" "${nic[h1.local_ack_timeout_err]}" == 16
	result "a request to an unreachable peer ends in retry-exceeded"
}

many_readers()
{
	virtual_time || { skip "many readers" "needs virtual time"; return; }
	fabric
	run_flows bytes=32768 size=32768 copies=800 read h1 h3
	expect_delivered
	read_nics
	expect "timeouts" "${nic[all.local_ack_timeout_err]}" == 0
	expect "packets sent twice" "${nic[all.retransmitted_pkts]}" == 0
	result "READs that wait their turn at the responder are not sent again"
}

# ARP gives up after 3 s, and the flow to h2 needs about 1 s more.
dead_neighbour()
{
	local gate

	virtual_time || { skip "dead neighbour" "needs virtual time"; return; }
	fabric
	mkfifo "$scratch/gate"
	exec {gate}<>"$scratch/gate"
	FLOWS_INPUT=$scratch/gate start_flows gated=1 time_us=6000000 bytes=2000000 size=50000 \
		write h1 h3 write h1 h2
	on h1 ip route add "${address[h3]}" via 10.0.1.99
	echo >&"$gate"
	wait_flows
	exec {gate}>&-
	expect "bytes to the dead neighbour" "${flow[0.bytes]}" == 0
	expect "bytes to the live one" "${flow[1.bytes]}" == 2000000
	result "a neighbour that does not answer ARP holds up other queue pairs only once"
}

run_cases under_pause under_loss dropped_by_own_qdisc no_loss_no_resend dead_peer many_readers \
	dead_neighbour
