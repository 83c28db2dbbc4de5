#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# CPU time to forward a packet through the qdisc, beside the nearest stock stack (netem, tbf, ets
# and red), and at 4 and 64 ports. A qdisc's cost is what it adds to the same run with none.

source "$(dirname "$0")/lib/bench.sh"

# added QDISC PORTS SIZE: an expression for the nanoseconds a packet.
added()
{
	echo "((${cpu_ns[$1/$2/$3]} - ${cpu_ns[none/$2/$3]}) / $packets)"
}

# in_engine ENGINE PACKETS
in_engine()
{
	local packets=$(($2 / SCALE / 64 * 64)) size name

	measure_guest "$1" bash "$(dirname "$0")/lib/forward.sh" "$packets" \
		{none,lossless,stock}/4/{60,1514} {none,lossless}/64/1514
	for size in 60 1514; do
		name="$1, $((size + 4))-byte frames"
		figure "$name: no qdisc, send to receive" "${cpu_ns[none/4/$size]} / $packets" ns
		figure "$name: the stock stack adds" "$(added stock 4 $size)" ns
		figure "$name: lossless adds" "$(added lossless 4 $size)" ns
		figure "$name: lossless / stock" \
			"$(added lossless 4 $size) / $(added stock 4 $size)" x
	done
	figure "$name: lossless adds, at 64 ports" "$(added lossless 64 1514)" ns
	figure "$name: 64 ports / 4 ports" "$(added lossless 64 1514) / $(added lossless 4 1514)" x
}

for engine in ${ENGINE:-vm sim}; do
	in_engine "$engine" "$([[ $engine == vm ]] && echo 64000 || echo 640000)"
done
