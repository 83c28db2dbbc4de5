#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# CPU time to forward a packet through the qdisc, beside the nearest stock stack (netem, tbf, ets
# and red), and at 4 and 64 ports. A qdisc's cost is what it adds to the same run with none.

source "$(dirname "$0")/lib/bench.sh"

# In each round, this many packets are each forwarded this many times.
export LOOP_PACKETS=512 LOOP_HOPS=254

# added QDISC PORTS SIZE: an expression for the nanoseconds a packet.
added()
{
	echo "((${cpu_ns[$1/$2/$3]} - ${cpu_ns[none/$2/$3]}) / $packets)"
}

# in_engine ENGINE ROUNDS
in_engine()
{
	local rounds=$((($2 + SCALE - 1) / SCALE)) size name qdisc
	local packets=$((rounds * LOOP_PACKETS * LOOP_HOPS))

	# The first run only warms up.
	measure_guest "$1" bash "$(dirname "$0")/lib/forward.sh" "$rounds" \
		none/4/1514 {none,lossless,stock,tbf}/4/{60,1514} {none,lossless,stock}/64/1514
	for size in 60 1514; do
		name="$1, $((size + 4))-byte frames"
		figure "$name: forwarding with no qdisc" "${cpu_ns[none/4/$size]} / $packets" ns
		figure "$name: the stock stack adds" "$(added stock 4 $size)" ns
		figure "$name: tbf alone adds" "$(added tbf 4 $size)" ns
		figure "$name: lossless adds" "$(added lossless 4 $size)" ns
		figure "$name: lossless / stock" \
			"$(added lossless 4 $size) / $(added stock 4 $size)" x
	done
	figure "$name: lossless adds, at 64 ports" "$(added lossless 64 1514)" ns
	for qdisc in lossless stock; do
		figure "$name: $qdisc, 64 ports / 4 ports" \
			"$(added $qdisc 64 1514) / $(added $qdisc 4 1514)" x
	done
}

# Only in virtual time is a round sure to end before the next begins.
for engine in ${ENGINE:-vm sim}; do
	in_engine "$engine" "$([[ $engine == vm ]] && echo 1 || echo 30)"
done
