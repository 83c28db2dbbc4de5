#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's half of bench/qdisc.sh. Each host sends to the next through one switch, in bursts
# that together offer 90% of one 1 Gbit/s link. Only the switch's ports have a qdisc.
#
# Usage: forward.sh PACKETS QDISC/PORTS/FRAME_SIZE...

source "$(dirname "$0")/bench.sh"
source "$(dirname "$0")/../../selftests/lib/selftest.sh"

BURST=32
packets=$1

# put_QDISC DEVICE. Neither marks nor drops here: both only look at the queue's depth.
put_lossless()
{
	queue_tc sw qdisc replace dev "$1" root lossless rate 1gbit delay 1us \
		prio 3 xoff 16mb ecn min 4mb max 8mb
}

put_stock()
{
	local add=(queue_tc sw qdisc add dev "$1")

	"${add[@]}" root handle 1: netem delay 1us limit 100000
	"${add[@]}" parent 1:1 handle 2: tbf rate 1gbit burst 3100 limit 16mb overhead 24
	"${add[@]}" parent 2:1 handle 3: ets bands 8 strict 1 priomap 3 3 3 3 3 3 3 3
	"${add[@]}" parent 3:4 handle 4: red limit 16mb min 4mb max 8mb avpkt 1000 burst 5600 \
		bandwidth 1gbit probability 0.2 ecn
}

put_none()
{
	:
}

# forward QDISC PORTS FRAME_SIZE
forward()
{
	local n spacing=$((BURST * ($3 + 24) * 8 * 10 / 9))

	((${#ports[@]} == 2 * $2)) || { clean_up; star "$2"; }
	for ((n = 1; n <= $2; n++)); do
		"put_$1" "h$n"
		udp "f$n" "h$n" "h$((n % $2 + 1))" "size=$3" "count=$((packets / $2))" time=3600s \
			burst=$BURST "every=$((spacing * $2 / BURST))" "start=$((spacing * n))"
	done
	apply
	measured "$1/$2/$3" run_traffic
	for ((n = 1; n <= $2; n++)); do
		((${got[f$n.lost]} == 0)) || bail_out "$1 lost ${got[f$n.lost]} packets"
		[[ $1 == none ]] || queue_tc sw qdisc del dev "h$n" root
	done
}

process_init
for each in "${@:2}"; do
	IFS=/ read -ra words <<<"$each"
	forward "${words[@]}"
done
