#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The host engine, in a guest whose RDMA devices are visible everywhere, as on most machines.
# Lateness needs the vm engine; the rest is quicker in sim. ROUNDS repeats the teardown under load.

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
	rdma resource show ctx | grep -q ctxn
}

is_asleep()
{
	[[ $(<"/proc/$1/comm") == sleep && -e /proc/$1/ns/net ]]
}

is_listening()
{
	ip netns exec "rocelab-$1" ss -ltn | grep -q 18515
}

has_sent_data()
{
	"$ROCELAB" stats "$1" | grep -q 'eth0 *3 '
}

unload()
{
	[[ ! -e /sys/module/$1 ]] || rmmod "$1" 2>/dev/null
}

expect_nothing_left()
{
	expect_same "RDMA devices" "$(rdma link show)" ""
	expect_same "namespaces" "$(ip netns list)" ""
	check "the state is gone" test ! -e /run/rocelab
	check "the qdisc can be unloaded" until_true unload sch_lossless
	check "rxe can be unloaded" until_true unload rdma_rxe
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

nohup "$ROCELAB" run "${slow[@]}" --set traffic.0.size=4mb &>/dev/null &
check "the flows start" until_true has_queue_pairs
check "it still runs" kill -HUP $!
wait $!
expect "the exit status" $? == 0
result "a run under nohup outlives its terminal"

"$ROCELAB" run "${slow[@]}" --set switch.pool=1kb 2>/dev/null
expect "the exit status" $? == 2
expect_nothing_left
result "a failed set-up leaves nothing behind"

check "up" "$ROCELAB" up "${slow[@]}" >/dev/null 2>&1
expect_match "namespaces" "$(ip netns list)" rocelab-sw0
expect_same "h1's devices" "$("$ROCELAB" exec h1 ibv_devices | grep -o 'rxe[0-9]*')" rxe1
result "a program sees only its host's device"

# down_is_refused HOLDER
down_is_refused()
{
	local message

	message=$("$ROCELAB" down 2>&1)
	expect "the exit status" $? == 1
	expect_match "the message" "$message" "$1 has rxe1 open"
	check "the program on h0 still runs" is_asleep "$resident"
	expect_match "h0's qdisc" "$(tc -n rocelab-h0 qdisc show)" lossless
}

"$ROCELAB" exec h0 sleep infinity &
resident=$!
check "the program starts" until_true is_asleep "$resident"
ibv_asyncwatch -d rxe1 >/dev/null &
holder=$!
check "the device is opened" until_true has_context
down_is_refused "ibv_asyncwatch .process $holder."
kill "$holder"
wait "$holder" 2>/dev/null
result "down names a program that holds a device, and changes nothing"

# The kernel knows a context by the process that opened it, and this one leaves it to a child.
daemon='
import ctypes, os, signal
verbs = ctypes.CDLL("libibverbs.so.1")
verbs.ibv_get_device_list.restype = ctypes.POINTER(ctypes.c_void_p)
verbs.ibv_get_device_name.restype = ctypes.c_char_p
for device in map(ctypes.c_void_p, iter(iter(verbs.ibv_get_device_list(None)).__next__, None)):
    if verbs.ibv_get_device_name(device) == b"rxe1":
        assert verbs.ibv_open_device(device)
if child := os.fork():
    print(child)
else:
    os.close(1)
    signal.pause()'
holder=$(/usr/bin/python3 -Sc "$daemon")
down_is_refused "python3 .process $holder."
kill "$holder"
check "the daemon ends" until_true test ! -e "/proc/$holder"
result "down names a daemon that inherited a device"

holder=$("$ROCELAB" exec h1 /usr/bin/python3 -Sc "$daemon")
check "the daemon has the device" has_context
timeout 20 "$ROCELAB" capture h2 >/tmp/capture &
capture=$!
check "the capture starts" until_true test -s /tmp/capture
check "down" "$ROCELAB" down 2>/dev/null
wait "$capture"
expect "the capture's exit status" $? == 0
wait "$resident" 2>/dev/null
check "the daemon has ended" test ! -e "/proc/$holder"
expect_nothing_left
result "down ends the nodes' programs, and a capture"

# write_for_ever FROM TO: adds both ends to $programs.
write_for_ever()
{
	local perftest=(ib_write_bw -F -n 100000 -u 31)

	"$ROCELAB" exec "$2" "${perftest[@]}" &>/dev/null &
	programs+=($!)
	check "the server listens" until_true is_listening "$2"
	"$ROCELAB" exec "$1" "${perftest[@]}" "$2" &>/dev/null &
	programs+=($!)
	check "data flows" until_true has_sent_data "$1"
}

# h1's data waits for h0's stuck NIC, and h3's for a slow port that marks all of it.
is_paused_and_throttled()
{
	local sample rate='"type":"qp"[^}]*"node":"h3"[^}]*"rate_bps":([0-9]+)'

	sample=$("$ROCELAB" watch --json --count 1)
	[[ $sample =~ $rate ]] && ((BASH_REMATCH[1] > 0 && BASH_REMATCH[1] < 5000000)) &&
		"$ROCELAB" stats sw0 | grep -q 'swp1 .*paused'
}

teardown_under_load()
{
	local programs=() program start

	check "up" "$ROCELAB" up "${slow[@]}" --set topology.hosts=4 --set watchdog=off &>/dev/null
	check "a port marks" "$ROCELAB" exec sw0 tc qdisc change dev swp3 root lossless \
		rate 1mbit prio 3 ecn min 0 max 1000 probability 1
	write_for_ever h1 h0
	write_for_ever h3 h2
	# The NIC's usual buffer would hold the sender's whole window, and so never pause.
	check "a NIC stops" "$ROCELAB" exec h0 tc qdisc change dev eth0 root lossless \
		rx-rate 0bit prio 3 xoff 20kb
	check "a queue is paused and DCQCN throttles" until_true is_paused_and_throttled

	start=${EPOCHREALTIME/[.,]}
	check "down" "$ROCELAB" down
	expect_same "perftest's processes" "$(pgrep -r R,S,D ib_write_bw)" ""
	for program in "${programs[@]}"; do
		wait "$program"
		expect "the status of a perftest that ran until then" $? == 137
	done
	expect_nothing_left
	expect "the microseconds taken" "${EPOCHREALTIME/[.,]} - $start" '<=' 10000000
}

for ((round = 1; round <= ${ROUNDS:-2}; round++)); do
	teardown_under_load 2>/dev/null
	result "down under load leaves nothing behind, round $round"
done

finish
