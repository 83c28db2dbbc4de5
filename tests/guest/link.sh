#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: run each COMMAND as server and client, across 100 Gbit/s and 10 us.
#
# Usage: link.sh COMMAND...

set -eu

ip netns add 1
ip netns add 2
ip link add eth0 netns 1 mtu 4200 type veth peer eth0 netns 2 mtu 4200
for host in 1 2; do
	ip -n $host address add 10.0.0.$host/24 dev eth0
	ip -n $host link set eth0 up
	tc -n $host qdisc add dev eth0 root lossless rate 100gbit delay 10us
	ip netns exec $host rdma link add rxe$host type rxe netdev eth0
done

for command; do
	ip netns exec 1 sh -c "$command" >/dev/null &
	sleep 1
	ip netns exec 2 sh -c "$command 10.0.0.1"
	wait $!
done
