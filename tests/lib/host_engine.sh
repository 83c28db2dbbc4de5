#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The host engine, in a guest whose RDMA devices are visible everywhere, as on most machines.
# Lateness needs the vm engine; the rest is quicker in sim.

source selftests/lib/tap.sh

slow=(incast --engine host --set topology.hosts=3 --set topology.rate=10M)

until_true()
{
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.1
	done
}

has_queue_pairs()
{
	rdma resource show qp | grep -q 'type RC state RTS'
}

has_context()
{
	rdma resource show ctx | grep -q pid
}

expect_nothing_left()
{
	expect_same "RDMA devices" "$(rdma link show)" ""
	expect_same "namespaces" "$(ip netns list)" ""
	check "the state is gone" test ! -e /run/rocelab
	check "the qdisc can be unloaded" until_true modprobe -qr sch_lossless
}

if [[ $ROCELAB_ENGINE == vm ]]; then
	"$ROCELAB" run "${slow[@]}" --set traffic.0.size=512kb --assert 'goodput_bps > 8M' \
		--assert 'drops == 0' --json >/tmp/result.json 2>/dev/null
	status=$?
	# A busy machine may fall behind even at this rate, and must then say so.
	if grep -q '"trusted": true' /tmp/result.json; then
		expect "the exit status" "$status" == 0
	else
		expect "the exit status" "$status" == 3
	fi
	check "both flows ended" grep -q '"bytes": 1048576' /tmp/result.json
	expect_nothing_left
	result "a run in real time leaves nothing behind"

	message=$("$ROCELAB" run incast --engine host --set traffic.0.size=1mb 2>&1 >/dev/null)
	expect "the exit status" $? == 3
	expect_match "the message" "$message" "behind.*cannot be trusted"
	expect_nothing_left
	result "400G in real time is not trusted"
	finish
fi

"$ROCELAB" run "${slow[@]}" 2>/dev/null &
check "the flows start" until_true has_queue_pairs
kill -TERM $!
wait $!
expect "the exit status" $? '>' 128
expect_nothing_left
result "an interrupted run leaves nothing behind"

"$ROCELAB" run "${slow[@]}" --set switch.pool=1kb 2>/dev/null
expect "the exit status" $? == 2
expect_nothing_left
result "a failed set-up leaves nothing behind"

check "up" "$ROCELAB" up "${slow[@]}" >/dev/null 2>&1
expect_match "namespaces" "$(ip netns list)" rocelab-sw0
expect_same "h1's devices" "$("$ROCELAB" exec h1 ibv_devices | grep -o 'rxe[0-9]*')" rxe1
result "a program sees only its host's device"

ibv_asyncwatch -d rxe1 >/dev/null &
holder=$!
check "the device is opened" until_true has_context
message=$("$ROCELAB" down 2>&1)
expect "the exit status" $? == 1
expect_match "the message" "$message" "ibv_asyncwatch .process $holder. has rxe1 open"
kill "$holder"
wait "$holder" 2>/dev/null
result "down names a program that holds a device"

"$ROCELAB" exec h0 ib_write_bw -F -n 100000 >/dev/null 2>&1 &
server=$!
check "the server listens" until_true sh -c 'ip netns exec rocelab-h0 ss -ltn | grep -q 18515'
"$ROCELAB" exec h1 ib_write_bw -F -n 100000 h0 >/dev/null 2>&1 &
client=$!
check "perftest connects" until_true has_queue_pairs
check "the NIC is stopped" "$ROCELAB" exec h0 tc qdisc change dev eth0 root lossless rx-rate 0bit
check "a queue is paused" until_true sh -c "'$ROCELAB' stats sw0 | grep -q paused"
check "down" "$ROCELAB" down 2>/dev/null
wait "$server" "$client" 2>/dev/null
expect_nothing_left
result "down under load ends the programs and leaves nothing behind"

finish
