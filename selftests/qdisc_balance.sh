#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Adaptive routing. The kernel's default hash ignores ports, so it gives all flows one path.
#
#               s1
#             /    \
#   h1 --- l1        l2 --- h2
#             \    /
#               s2
#
# engines: sim

source "$(dirname "$0")/lib/qdisc.sh"

fabric()
{
	local spine

	attach l1 h1
	attach l2 h2
	for spine in s1 s2; do
		trunk l1 "$spine"
		trunk "$spine" l2
		route "$spine" l2 h2
		route "$spine" l1 h1
	done
	route l2 s1 h1
	queue_ip l1 route add 10.0.2.0/24 nexthop via 10.1.1.2 nexthop via 10.1.3.2
}

# balance WORDS...: new qdiscs, with these words on l1's uplinks.
balance()
{
	lossless_all rate 10mbit
	lossless l1:s1 "$@"
	lossless l1:s2 "$@"
}

# bursts EVERY: ten, of ten frames. Sets $first and $second to what each spine was sent.
bursts()
{
	apply
	udp data h1 h2 count=100 burst=10 "every=$1"
	run_traffic
	expect_intact data
	read_ports l1
	first=${port[l1:s1.3.packets]}
	second=${port[l1:s2.3.packets]}
}

flowlets()
{
	fabric
	balance balance flowlet flowlet-gap 50ms
	bursts 200ms
	expect "frames by s1" "$first" '>=' 30
	expect "frames by s2" "$second" '>=' 30
	result "bursts of one flow take both paths, and stay in order"

	balance balance flowlet flowlet-gap 5s
	bursts 200ms
	expect "frames by the less used" "$first * $second" == 0
	result "a flow that never rests for the gap keeps its path"

	balance balance ecmp
	bursts 200ms
	expect "frames by the less used" "$first * $second" == 0
	result "control: ecmp uses one path"
}

weights()
{
	fabric
	queue_ip l1 route replace 10.0.2.0/24 nexthop via 10.1.1.2 weight 255 nexthop via 10.1.3.2
	balance balance flowlet flowlet-gap 50ms
	bursts 200ms
	expect "frames by s2" "$second" == "$first"
	result "the weights of next hops play no part in the choice"

	balance balance flowlet flowlet-gap 50ms
	lossless l1:s1 rate 5mbit
	bursts 200ms
	expect "frames by s2" "$second" == 100
	result "their rates do"
}

next_tier()
{
	local slow

	fabric
	for slow in s1 s2; do
		balance balance global flowlet-gap 50ms
		lossless "$slow:l2" rate 2mbit
		bursts 200ms
		counter "l1:$slow.3.packets" == 0
	done
	result "global avoids a slow link beyond either spine"

	balance balance flowlet flowlet-gap 50ms
	lossless s1:l2 rate 2mbit
	bursts 200ms
	expect "frames by s1" "$first" '>' 0
	result "control: flowlet does not see it"
}

failed_links()
{
	fabric
	balance balance global flowlet-gap 50ms
	queue_ip s1 link set dev l2 down
	bursts 100ms
	expect "frames by s2" "$second" == 100
	result "global avoids a spine that has lost its way on"

	queue_ip s1 link set dev l2 up
	route s1 l2 h2
	balance balance flowlet flowlet-gap 50ms
	queue_ip s2 link set dev l1 down
	bursts 100ms
	expect "frames by s1" "$first" == 100
	result "flowlet avoids an uplink with no carrier"
}

policy_routes()
{
	local selector

	fabric
	queue_ip l1 route add 10.0.2.0/24 via 10.1.3.2 table 7
	for selector in "from 10.0.1.0/24" "iif h1" "ipproto udp"; do
		queue_ip l1 rule add pref 7 "$selector" lookup 7
		balance balance flowlet flowlet-gap 50ms
		bursts 100ms
		expect "frames by s2 under '$selector'" "$second" == 100
		queue_ip l1 rule del pref 7
	done
	result "a flow that a rule has given another route keeps it"

	queue_ip l1 rule add pref 7 from 10.0.9.0/24 lookup 7
	balance balance flowlet flowlet-gap 50ms
	bursts 200ms
	expect "frames by s1" "$first" '>=' 30
	expect "frames by s2" "$second" '>=' 30
	result "control: a flow that no rule selects takes both paths"
}

run_cases flowlets weights next_tier failed_links policy_routes
