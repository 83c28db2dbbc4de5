#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engines: vm sim
# timeout: 300
#
# Selective repeat between h1 and h2, through a switch that loses, doubles and reorders.

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/rxe.sh"

fabric()
{
	attach sw h1
	mac_h1=$mac_a
	attach sw h2
	lossless_all rate 100mbit
	apply
	add_nics
	set_cc all recovery=selective
}

# disturb NETEM_WORDS...: both ways.
disturb()
{
	queue_tc sw qdisc replace dev h1 root handle 99: netem limit 10000 "$@"
	queue_tc sw qdisc replace dev h2 root handle 99: netem limit 10000 "$@"
	apply
}

# mixed SEED RECEIVES: its PSNs and packet numbers wrap.
mixed()
{
	local requests=100

	virtual_time && requests=600
	check "seed $1" rxe_mixed "$1" "$requests" "$2" "$NS"h1 "$NS"h2
}

every_verb()
{
	require rxe_mixed
	fabric
	disturb delay 1ms 1ms loss 5% duplicate 5%
	mixed 1 16
	set_cc all algorithm=nscc spray=on
	mixed 2 16
	read_nics
	expect "packets held" "${nic[all.reorder_held_pkts]}" '>' 100
	expect "packets resent" "${nic[all.retransmitted_pkts]}" '>' 10
	expect "duplicates" "${nic[all.sr_duplicate_pkts]}" '>' 10
	result "every verb completes once, in order and intact, under loss, doubling and reordering"

	mixed 3 2
	read_nics
	expect "RNR NAKs" "${nic[all.rcvd_rnr_err]}" '>' 0
	result "so it does when receives run out"

	virtual_time || return 0
	set_cc all recovery=go-back-n
	disturb delay 1ms loss 1%
	mixed 3 2
	result "go-back-N passes the same checks, fences after a retry included"

	set_cc all recovery=selective
	disturb delay 1ms 1ms loss 25% duplicate 20%
	set_cc all algorithm=auto spray=auto
	for seed in 4 5 6; do
		mixed "$seed" 16
	done
	result "and when a quarter of all packets are lost"
}

bounded_memory()
{
	fabric
	set_cc h2 reorder_buffer=$((32 * PAYLOAD))
	set_cc h1 bdp=1000000
	disturb delay 2ms loss 10%
	run_flows bytes=200000 write h1 h2
	expect_delivered
	read_nics h2
	expect "depth" "${nic[h2.reorder_max_depth]}" '>' 8
	expect "depth" "${nic[h2.reorder_max_depth]}" '<' 32
	result "the receiver holds no more than reorder_buffer"

	set_cc h2 reorder_buffer=auto
	run_flows bytes=200000 write h1 h2
	read_nics h2
	expect "depth" "${nic[h2.reorder_max_depth]}" '>' 32
	result "control: with the default it holds more"
}

reordering_is_not_loss()
{
	virtual_time || return 0
	fabric
	disturb delay 2ms 2ms
	# Reports are delayed too, so round trips differ by up to 8 ms.
	set_cc all reorder_window=9000
	run_flows size=5000 write h1 h2 read h1 h2
	expect_delivered
	read_nics
	expect "packets resent" "${nic[all.retransmitted_pkts]}" == 0
	expect "messages delayed" "${nic[h2.reorder_delayed_msgs]}" '>' 100
	expect "their mean delay" "${nic[h2.reorder_delay_ns]} / ${nic[h2.reorder_delayed_msgs]}" \
		'<' $((4 * MS))
	result "reordering within reorder_window causes no resend, and its delay is counted"

	set_cc all reorder_window=0
	run_flows size=5000 write h1 h2
	read_nics
	expect "packets resent" "${nic[all.retransmitted_pkts]}" '>' 10
	result "control: past the window it is taken for loss"
}

standard_peer()
{
	fabric
	set_cc h1 algorithm=nscc spray=on
	set_cc h2 recovery=go-back-n
	set_cc all min_ack_timeout=100000
	disturb loss 2%
	run_flows bytes=200000 size=20000 write h1 h2 send h2 h1 read h1 h2 read h2 h1
	expect_delivered
	read_nics
	expect "selective connections" "${nic[all.sr_connections]}" == 0
	expect "hellos ignored" "${nic[h2.sr_ignored_pkts]}" '>' 0
	expect "go-back-N retries" "${nic[all.completer_retry_err]}" '>' 0
	result "with a peer that lacks it, both ends use go-back-N"
}

# bth OPCODE LAST_WORD: for h1's queue pair.
bth()
{
	printf '%s00ffff00%06x%s' "$1" "${flow[ready]}" "$2"
}

malformed()
{
	local body packet words=() n=0 message

	require /usr/bin/python3
	fabric
	set_cc h1 rpg_max_rate=1
	start_flows bytes=600000 psn=0 write h1 h2
	wait_for 10 nic_is h1.sr_connections == 1 || bail_out "no connection"

	message=$(bth c0 00000000)
	# Empty; another maker's; an unknown type; a short hello; one with no span; reports that are
	# short, too long, empty and about the future; numbered with no PSN, and far ahead.
	for body in "$message"{,abcd020100000000,53310900,5331010000000001} \
		"${message}53310100$(printf %032d 0)" "${message}533102020000000000000000" \
		"${message}533102ff$(printf %02048d 0)" "${message}5331020000000000" \
		"$(bth c0 00700000)533102010000000000000000" \
		"$(bth 04 10000000)" "$(bth 04 10700000)00000000"; do
		words+=(10.0.2.1 10.0.1.1 "$body")
	done
	for packet in $(/usr/bin/python3 -IS "$lib/craft.py" "${words[@]}"); do
		frame "bad$((++n))" sw:h1 "${mac_h1//:/}0200000000ff0800$packet"
	done
	run_traffic linger=1ms
	check "all 11 ignored" wait_for 10 nic_is h1.sr_ignored_pkts == 11
	set_cc h1 rpg_max_rate=auto
	wait_flows
	expect_delivered
	result "malformed packets are counted and ignored"
}

outage()
{
	local verb

	virtual_time || return 0
	fabric
	for verb in "write h1 h2" "read h2 h1"; do
		disturb loss 0
		# shellcheck disable=SC2086 # a flow
		start_flows bytes=3000000 size=1000000 $verb
		nap 0.05
		disturb loss 100%
		nap 1.5
		disturb loss 0
		wait_flows
		expect_delivered
	done
	result "a flow outlasts an outage longer than its timeout"

	for verb in "write h1 h2" "read h2 h1"; do
		disturb loss 0
		# shellcheck disable=SC2086 # a flow
		start_flows bytes=3000000 size=1000000 $verb
		nap 0.05
		disturb loss 100%
		wait_flows
		expect_match "$verb: status" "${flow[0.status]}" "retry counter exceeded"
	done
	result "one to a peer that has gone ends in retry-exceeded"
}

# h2 has only ACKs or READ responses to send. h1's retries last for 34 s.
silence()
{
	local verb resent

	virtual_time || return 0
	fabric
	for verb in "write h1 h2" "read h2 h1"; do
		disturb delay 1ms
		# shellcheck disable=SC2086 # a flow
		start_flows bytes=1000000 size=4096 timeout=20 $verb
		nap 0.05
		read_nics h2
		resent=${nic[h2.retransmitted_pkts]}
		disturb loss 100%
		nap 11
		read_nics h2
		expect "$verb: control: resends at first" "${nic[h2.retransmitted_pkts]}" '>' "$resent"
		resent=${nic[h2.retransmitted_pkts]}
		nap 4
		read_nics h2
		expect "$verb: resends later" "${nic[h2.retransmitted_pkts]} - $resent" == 0
		disturb loss 0
		wait_flows
		expect_delivered
	done
	result "a responder stops resending to a silent peer, and goes on when it is heard again"
}

# With packets held at both ends, and timers running.
teardown()
{
	local start

	fabric
	set_cc all algorithm=nscc spray=on
	disturb delay 1ms 1ms loss 20%
	start_flows bytes=1000000000 copies=2 write h1 h2 read h1 h2 send h2 h1 2>/dev/null
	check "packets are held" wait_for 30 nic_is h2.reorder_held_pkts '>' 100
	start=$SECONDS
	kill -STOP "$flows_pid"
	check "a device goes" on h2 rdma link delete "$NS"h2
	kill -CONT "$flows_pid"
	stop "$flows_pid"
	check "the other goes" on h1 rdma link delete "$NS"h1
	expect "seconds" "$SECONDS - $start" '<' 15
	result "devices and queue pairs go at once in the middle of recovery"
}

settings()
{
	fabric
	set_cc h1 recovery=auto
	expect_cc h1 recovery=go-back-n spray=off
	set_cc h1 spray=on
	expect_cc h1 recovery=selective algorithm=nscc
	set_cc h1 spray=off algorithm=nscc
	expect_cc h1 recovery=selective
	result "go-back-N is the default, and spraying and NSCC bring selective repeat"
}

run_cases settings every_verb bounded_memory reordering_is_not_loss standard_peer malformed \
	outage silence teardown
