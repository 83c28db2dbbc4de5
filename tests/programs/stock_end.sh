#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stock_end.sh ours|stock: one guest of stock_peer.sh. It prints a line for each exchange.

set -e
source "$(dirname "$0")/lib.sh"

end=$1
port=20000
cc=/sys/class/infiniband/rxe0/cc

# The other end may not be listening yet.
call()
{
	for _ in {1..60}; do
		"$@" && return
		sleep 1
	done
	return 1
}

# exchange SERVER: rping SENDs, READs and WRITEs over rdma_cm. Both programs check what arrives.
exchange()
{
	local rping=(rping -V -C 10 -S 60000 -p $((++port)))
	local pingpong=(ibv_rc_pingpong -g 1 -e -c -s 65536 -n 10 -p $((++port)))

	if [[ $1 == "$end" ]]; then
		"${rping[@]}" -s
		"${pingpong[@]}"
	else
		call "${rping[@]}" -c -v -a "$peer" | grep -c 'ping data' | sed 's/^/pings /'
		call "${pingpong[@]}" "$peer"
	fi
}

if [[ $end == stock ]]; then
	load_stock_rxe
	own=10.9.0.2 peer=10.9.0.1
else
	tc qdisc add dev eth0 root lossless rate 20mbit
	own=10.9.0.1 peer=10.9.0.2
fi
ip address add $own/24 dev eth0
ip link set eth0 up
rdma link add rxe0 type rxe netdev eth0
[[ ! -d $cc ]] || echo "has congestion control"

for recovery in go-back-n selective; do
	[[ $end == stock ]] || echo $recovery >$cc/recovery
	exchange ours
	exchange stock
done
rdma statistic show
