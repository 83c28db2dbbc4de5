#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One guest of tests/cable.sh. It sends to the other eight times as fast as that can receive.

source "$(dirname "$0")/../../selftests/lib/qdisc.sh"

FRAMES=200
AWAIT_SECONDS=60

# send TOS COUNT [KEY=VALUE...]: full frames, which are IPv4 as far as the qdisc looks.
send()
{
	printf -v hex '0200000000fe0200000000ff080045%02x%02996d' "$1" 0
	frame data h1:eth0 "$hex" "count=$2" queued=1 "${@:3}"
}

process_init
node h1
queue_ip . link set eth0 netns "${NS}h1"
# The real round trip is two emulators' scheduling, hence the headroom.
queue_tc h1 qdisc add dev eth0 root lossless rate 8mbit rx-rate 1mbit watchdog off \
	prio 3 xoff 20kb headroom 250kb prio 0 limit 150kb
apply
queue_ip h1 link set eth0 addrgenmode none
queue_ip h1 link set eth0 promisc on up
apply

# What is sent before the other end is up may be lost, so greet it until it greets back.
send $CNP 1000 every=200ms
start_traffic
await h1:eth0.6.rx_packets '>' 0
stop_traffic

send $CNP 1
send $ROCE $FRAMES
run_traffic
await h1:eth0.3.rx_packets == $FRAMES
await h1:eth0.3.ingress_bytes == 0
await h1:eth0.3.packets == $FRAMES

send $LOSSY $FRAMES
run_traffic
await h1:eth0.0.rx_packets == $FRAMES
await h1:eth0.backlog == 0

for key in 3.{packets,rx_packets,rx_drops,pause_tx,pause_rx,paused_ns} 0.rx_drops; do
	echo "$key ${port[h1:eth0.$key]}"
done
exit "$tap_case_failed"
