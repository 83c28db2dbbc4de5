#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's half of bench/qdisc.sh. Two switches, joined by one link for each port, route every
# packet back where it came from until its TTL runs out. So nearly all the work is forwarding:
# sockets would cost many times what a qdisc does. The links, of 1 Gbit/s, are always busy.
#
# Usage: forward.sh ROUNDS QDISC/PORTS/FRAME_SIZE...

source "$(dirname "$0")/bench.sh"
source "$(dirname "$0")/../../selftests/lib/selftest.sh"

rounds=$1
: "${LOOP_PACKETS:?}" "${LOOP_HOPS:?}"

# put_QDISC SWITCH DEVICE. Neither marks nor drops here: both only look at the queue's depth.
put_lossless()
{
	queue_tc "$1" qdisc add dev "$2" root lossless rate 1gbit delay 1us \
		prio 3 xoff 16mb ecn min 400kb max 800kb
}

put_stock()
{
	local add=(queue_tc "$1" qdisc add dev "$2")

	"${add[@]}" root handle 1: netem delay 1us limit 100000
	"${add[@]}" parent 1:1 handle 2: tbf rate 1gbit burst 3100 limit 16mb overhead 24
	"${add[@]}" parent 2:1 handle 3: ets bands 8 strict 1 priomap 3 3 3 3 3 3 3 3
	"${add[@]}" parent 3:4 handle 4: red limit 16mb min 400kb max 800kb avpkt 1000 burst 560 \
		bandwidth 1gbit probability 0.2 ecn
}

# The least that keeps a rate: one timer a packet, and nothing else.
put_tbf()
{
	queue_tc "$1" qdisc add dev "$2" root tbf rate 1gbit burst 3100 limit 16mb overhead 24
}

put_none()
{
	:
}

# loops PORTS: 10.2.N.1 is beyond link N, seen from either side.
loops()
{
	local n

	for ((n = 1; n <= $1; n++)); do
		cable "s1:p$n" "s2:p$n"
		addresses "s1:p$n" "10.1.$n" - 1 - 2 - "$mac_b"
		addresses "s2:p$n" "10.1.$n" - 2 - 1 - "$mac_a"
		queue_ip s1 route add "10.2.$n.1" via "10.1.$n.2"
		queue_ip s2 route add "10.2.$n.1" via "10.1.$n.1"
		far_end[n]=${mac_b//:}
	done
	apply
	spawn ip netns exec "${NS}s1" sleep infinity
	in_s1=$!
	forwarded=0
}

# packet_hex LINK FRAME_SIZE: IPv4 with DSCP 26, ECT and a TTL of 255, from 192.0.2.1.
packet_hex()
{
	local sum=$((0x456a + $2 - 14 + 0xfffd + 0xc000 + 0x0201 + 0x0a02 + $1 * 256 + 1))

	printf -v hex "%s0200000000ff0800456a%04x00000000fffd%04xc00002010a02%02x01%0$((2 * $2 - 68))d" \
		"${far_end[$1]}" $(($2 - 14)) $((0xffff - sum % 0xffff)) "$1" 0
}

all_forwarded()
{
	local counters

	{ read -r; read -ra counters; } <"/proc/$in_s1/net/snmp"
	((counters[6] == forwarded))
}

circulate()
{
	run_traffic
	((forwarded += rounds * LOOP_PACKETS * LOOP_HOPS / 2))
	wait_for 120 all_forwarded || bail_out "packets were lost"
}

# forward QDISC PORTS FRAME_SIZE
forward()
{
	local n each burst=$((LOOP_PACKETS / $2))

	((${#ports[@]} == 2 * $2)) || { clean_up; loops "$2"; }
	for each in "${ports[@]}"; do
		"put_$1" "${each%:*}" "${each#*:}"
	done
	apply
	for ((n = 1; n <= $2; n++)); do
		packet_hex "$n" "$3"
		# The links start at odd times, so that they share no timer interrupt.
		frame "f$n" "s1:p$n" "$hex" "count=$((rounds * burst))" "burst=$burst" every=4ms \
			"start=$((n * 1009))"
	done
	measured "$1/$2/$3" circulate
	for each in "${ports[@]}"; do
		[[ $1 == none ]] || queue_tc "${each%:*}" qdisc del dev "${each#*:}" root
	done
	apply
}

process_init
for run in "${@:2}"; do
	IFS=/ read -ra words <<<"$run"
	forward "${words[@]}"
done
