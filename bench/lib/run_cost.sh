# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a whole "rocelab run" costs.

# run_cost WORDS...: set $hops, $cpu_s, $wall_s and $memory, in bytes.
run_cost()
{
	local result

	result=$("$ROCELAB" run --json "$@") || exit
	# shellcheck disable=SC2034 # for the caller
	read -r hops cpu_s wall_s memory < <(/usr/bin/python3 -c '
import json, sys
result = json.load(sys.stdin)
cost = result["cost"]
print(result["summary"]["packet_hops"], cost["cpu_s"], cost["wall_s"], cost["peak_memory_bytes"])
' <<<"$result")
}

# permutation LEAVES SPINES HOSTS SIZE [WORDS...]: 100G links of 1 us, and 1 KB packets.
permutation()
{
	run_cost permutation --set "topology.leaves=$1" --set "topology.spines=$2" \
		--set "topology.hosts=$3" --set topology.delay=1us --set mtu=1024 \
		--set "traffic.0.size=$4" "${@:5}"
}
