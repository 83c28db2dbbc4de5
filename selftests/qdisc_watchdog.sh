#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The PFC watchdog, with h2 as the source of pause storms.
#
#   h1 --- sw --- h2
#           +---- h3
#
# engines: sim
# timeout: 240

source "$(dirname "$0")/lib/qdisc.sh"
source "$(dirname "$0")/lib/trace.sh"

# guarded ACTION [WORDS...]
guarded()
{
	star 3
	ports watchdog detect 200ms restore 400ms action "$@"
	apply
}

# expect_events PORT.PRIORITY DETECTIONS RESTORES
expect_events()
{
	counter "$1.watchdog_events" == "$2"
	counter "$1.watchdog_restores" == "$3"
}

every_priority()
{
	local seen=0 prio

	guarded drop "${TWO_LOSSLESS[@]}"
	storm storm h2:eth0 34 100 10000
	udp three h1 h2 rate=1mbit time=11s
	udp four h1 h2 rate=1mbit time=11s tos="$ROCE_4"
	start_traffic
	for _ in {1..9}; do
		nap 1
		read_ports sw
		for prio in 3 4; do
			expect_events "sw:h2.$prio" 1 0
			counter "sw:h2.$prio.pause_rx" '>' "$seen"
		done
		seen=${port[sw:h2.3.pause_rx]}
	done
	wait_traffic
	read_ports sw
	expect_events sw:h2.3 1 1
	expect_events sw:h2.4 1 1
	counter sw:h2.4.pause_rx == 1000
	result "a storm on two priorities is detected once on each, and restored only when it ends"
}

# storm_for_5s WORDS...: slots are 100 ms, and the storm lasts from 5 to 54.
storm_for_5s()
{
	star 3
	ports "$@"
	apply
	storm storm h2:eth0 3 500 5000
	udp stormed h1 h2 rate=50mbit burst=4 time=6200ms slot=100ms
	udp bystander h1 h3 rate=10mbit burst=4 time=6200ms slot=100ms
	udp lossy h3 h2 rate=1mbit time=6200ms tos="$LOSSY"
	udp reverse h2 h3 rate=1mbit time=6200ms
	capture pfc h1:eth0 0x8808
	run_traffic
	read_ports sw h1
	arrivals bystander 10 49
}

drop_frees_sender()
{
	storm_for_5s "${WD[@]}"
	expect_between "the last PFC frame" "${got[pfc.last]}" "700 * $MS" "800 * $MS"
	counter h1:eth0.3.paused_ns '<' "300 * $MS"
	expect_near "the bystander's packets in 4 s" "$arrivals" 3251 2
	expect_intact bystander lossy reverse
	flow stormed.lost '>' 0
	flow stormed.lost == "${port[sw:h2.3.watchdog_drops]}"
	counter sw:h2.3.drops == "${got[stormed.lost]}"
	flow stormed.slot.60 '>' 400
	expect_drained sw
	result "drop frees the sender, spares other queues, counts every packet and ends on restore"
	clean_up

	storm_for_5s watchdog off
	expect "the bystander's packets in 4 s" "$arrivals" == 0
	expect_intact stormed bystander
	expect_events sw:h2.3 0 0
	result "control: with the watchdog off the bystander stalls for the whole storm"
}

# Print, for each watchdog event, the microseconds since the storm's first or last XOFF.
event_delays()
{
	awk '{ for (i = 1; $i !~ /^[0-9.]+:$/ && i < NF; i++); time = $i * 1e6 }
	     /lossless_xoff: dev=h2 .*dir=rx/ { if (time - last > 50000) first = time; last = time }
	     /dev=h2 .*event=detect/ { printf "detect %.0f\n", time - first }
	     /dev=h2 .*event=restore/ { printf "restore %.0f\n", time - last }' "$trace"
}

keeps_times()
{
	local n event delay

	guarded drop
	trace lossless/lossless_xoff lossless/lossless_watchdog
	for n in {0..24}; do
		storm "long$n" h2:eth0 3 $((100 + n * 2000)) 1000
	done
	udp data h1 h2 size=100 every=20ms time=50s
	run_traffic
	while read -r event delay; do
		case $event in
		detect) expect_between "a detection" "$delay" 200000 300000 ;;
		restore) expect_between "a restore" "$delay" 400000 500000 ;;
		esac
	done < <(event_delays)
	expect_traced 'dev=h2 .*event=detect' 25
	expect_traced 'dev=h2 .*event=restore' 25
	result "25 long storms are each detected and restored on time"

	ports "${WD[@]}"
	apply
	for n in {0..24}; do
		storm "short$n" h2:eth0 3 $((100 + n * 1100)) 100
	done
	udp data h1 h2 size=100 every=20ms time=28s
	run_traffic
	expect_intact data
	read_ports sw
	counter sw:h2.3.pause_rx == 250
	expect_events sw:h2.3 0 0
	result "25 storms shorter than the detect time cause nothing"
}

# A storm from slot 1 to 10, and traffic to slot 19.
short_storm()
{
	storm storm h2:eth0 3 100 1000
	udp data h1 h2 rate=10mbit time=2s slot=100ms
	run_traffic
	read_ports sw
	arrivals data 4 9
}

forward()
{
	guarded forward
	short_storm
	expect_intact data
	expect_near "packets during the storm" "$arrivals" 488 2
	expect_between "the stall" "${got[data.gap]}" "200 * $MS" "300 * $MS"
	expect_events sw:h2.3 1 1

	pause xoff h2:eth0 3 20000
	udp after h1 h2 count=1
	run_traffic
	flow after.first '>' "100 * $MS"
	result "forward ignores the storm and loses nothing, then obeys pauses again"
}

alert()
{
	guarded alert
	short_storm
	expect_intact data
	expect "packets during the storm" "$arrivals" == 0
	expect_events sw:h2.3 1 1
	result "alert only reports"
}

# passes FROM TO TOS COUNT: of 10 packets.
passes()
{
	udp probe "$1" "$2" "tos=$3" count=10
	run_traffic
	expect "packets from $1 to $2 of class $3" "${got[probe.received]}" == "$4"
}

disable()
{
	guarded disable
	short_storm
	nap 5
	passes h1 h2 "$ROCE" 0
	passes h1 h2 "$LOSSY" 0
	passes h2 h1 "$LOSSY" 0
	passes h1 h3 "$ROCE" 10
	read_ports sw
	counter sw:h2.disabled == 1
	expect_events sw:h2.3 1 0
	result "disable keeps the whole port down after the storm has ended"

	lossless sw:h2 clear watchdog
	apply
	passes h1 h2 "$ROCE" 10
	passes h2 h1 "$LOSSY" 10
	read_ports sw
	counter sw:h2.disabled == 0
	result "until the operator clears it"
}

monitor()
{
	local log=$scratch/monitor

	guarded drop
	spawn tc -n "${NS}sw" monitor >"$log"
	short_storm
	expect "detections shown" "$(grep -c 'dev h2 .*watchdog-detect prio 3' "$log")" == 1
	expect "restores shown" "$(grep -c 'dev h2 .*watchdog-restore prio 3' "$log")" == 1
	result "tc monitor shows each event"
}

empty_queue()
{
	guarded drop
	storm storm h2:eth0 3 0 2000
	udp reverse h2 h1 rate=10mbit time=2s
	run_traffic
	expect_intact reverse
	read_ports sw
	counter sw:h2.3.paused_ns '>' "1900 * $MS"
	expect_events sw:h2.3 0 0
	result "a storm on an empty queue trips nothing"
}

every_port()
{
	local n

	guarded drop
	for n in 1 2 3; do
		storm "storm$n" "h$n:eth0" 3 100 1000
		udp "to$n" "h$((n % 3 + 1))" "h$n" rate=1mbit time=2s slot=100ms
	done
	run_traffic
	read_ports sw
	for n in 1 2 3; do
		expect_events "sw:h$n.3" 1 1
		flow "to$n.lost" == "${port[sw:h$n.3.watchdog_drops]}"
		flow "to$n.slot.18" '>' 0
	done
	result "storms on every port at once are each detected and restored"
}

# through NAME COMMAND...: do this in mid-storm, after the detection.
through()
{
	guarded drop
	storm storm h2:eth0 3 100 2000
	udp data h1 h2 rate=1mbit time=3s slot=100ms
	start_traffic
	await sw:h2.3.watchdog_events == 1
	"${@:2}"
	apply
	wait_traffic
	read_ports sw
	counter sw:h2.3.watchdog_restores == "${port[sw:h2.3.watchdog_events]}"
	flow data.slot.15 == 0
	flow data.slot.28 '>' 0
	expect_drained sw
	result "the watchdog works across $1"
	clean_up
}

flap_h2()
{
	queue_ip h2 link set eth0 down
	queue_ip h2 link set eth0 up
}

changes()
{
	through "a change of buffer settings" lossless sw:h2 prio 3 alpha 0.5
	through "a link flap" flap_h2
}

# 16 senders share 10 Mbit/s through a second switch, so pauses last long, with no storm.
slow_incast()
{
	attach s1 h{1..16}
	attach s2 h17
	trunk s1 s2
	route s1 s2 h17
	lossless_all rate 10mbit "$@"
	apply
	incast 16 h17 count=150
	run_traffic
	read_ports s1 s2 h1
	counter h1:eth0.3.paused_ns '>' "1000 * $MS"
}

defaults()
{
	slow_incast
	expect_same "the default action" "${port[s1:s2.options.watchdog.action]}" drop
	expect_intact "${flows[@]}"
	sum s1 3.watchdog_events == 0
	sum h1 3.watchdog_events == 0
	result "the watchdog is on by default, and congestion does not trip it"
	clean_up

	slow_incast watchdog detect 5ms
	sum h1 3.watchdog_events '>' 0
	sum h1 3.drops == 0
	result "control: a detect time too short for the rate trips, yet a host keeps its own frames"
}

require_virtual_time
run_cases every_priority drop_frees_sender keeps_times forward alert disable monitor empty_queue \
	every_port changes defaults
