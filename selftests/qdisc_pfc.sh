#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# 802.1Qbb on the wire: the frames that a port obeys, ignores and sends.
#
#   h1 ---+
#         sw --- h3
#   h2 ---+
#
# engines: vm sim
# turn: quiet
# timeout: 300

source "$(dirname "$0")/lib/qdisc.sh"

# xoff_lasts MBITS QUANTA: one XOFF amid steady flows on two lossless priorities and a lossy one.
xoff_lasts()
{
	local length=$(($2 * 512 * 1000 / $1))
	local steady=(size=100 "every=$((length / 200))" count=260)

	star 2
	lossless_all rate "$1mbit" "${TWO_LOSSLESS[@]}" watchdog off
	apply
	udp paused h1 h2 "${steady[@]}"
	udp other h1 h2 tos="$ROCE_4" "${steady[@]}"
	udp lossy h1 h2 tos="$LOSSY" "${steady[@]}"
	pause xoff h2:eth0 3 "$2" "start=$((length / 5))"
	run_traffic linger=5s

	expect_near "the pause" "${got[paused.gap]}" "$length" 5
	flow other.gap '<' "$length / 4"
	flow lossy.gap '<' "$length / 4"
	expect_intact paused other lossy
	read_ports sw
	counter sw:h2.3.pause_rx == 1
	counter sw:h2.4.pause_rx == 0
	expect_near paused_ns "${port[sw:h2.3.paused_ns]}" "$length" 1
	result "an XOFF of $2 quanta at $1 Mbit/s stops its priority for that long, and no other"
	clean_up
}

crafted_xoff()
{
	xoff_lasts 10 65535
	virtual_time || return
	xoff_lasts 100 1000
	xoff_lasts 100000 65535
}

later_frames_overwrite()
{
	star 2
	lossless_all rate 1mbit "${TWO_LOSSLESS[@]}" watchdog off
	apply
	# At this rate the XOFF alone would last 33 s.
	pause xoff h2:eth0 34 65535
	pause xon h2:eth0 3 0 start=1s
	pause shorter h2:eth0 4 1000 start=1s
	udp three h1 h2 size=100 count=1 start=500ms
	udp four h1 h2 size=100 count=1 start=500ms tos="$ROCE_4"
	run_traffic linger=5s

	expect_intact three four
	flow three.first '>=' "${got[xon.first]}"
	flow four.first '>=' "${got[shorter.first]} + 512 * $MS"
	result "an XON ends a pause, and a later XOFF overwrites its timer"
}

zero_source()
{
	star 2
	lossless_all rate 10mbit watchdog off
	apply
	pfc_hex 3 20000 000000000000
	frame xoff h2:eth0 "$hex"
	udp data h1 h2 count=1 start=200ms
	capture passed h1:eth0 0x8808
	run_traffic

	flow data.first '>=' "1024 * $MS"
	flow passed.frames == 0
	read_ports sw
	counter sw:h2.3.pause_rx == 1
	counter sw:h2.0.rx_packets == 0
	counter sw:h2.drops == 0
	result "an XOFF from the all-zero address is obeyed, and counted as neither data nor a drop"
}

ignored_frames()
{
	local to=0180c2000001 from=0200000000ff good

	star 2
	lossless_all rate 1mbit watchdog off
	apply
	pfc_hex 3 65535
	good=$hex
	frame empty h2:eth0 "$to${from}8808"
	frame short h2:eth0 "${good:0:66}"
	frame link_pause h2:eth0 "$to${from}88080001ffff${good:36}"
	frame other_opcode h2:eth0 "$to${from}88080102${good:32}"
	frame other_address h2:eth0 "0180c2000002${good:12}"
	frame tagged h2:eth0 "$to${from}81000005${good:24}"
	pause on_lossy h2:eth0 0 65535
	udp data h1 h2 count=5 start=100ms
	udp lossy h1 h2 count=5 start=100ms tos="$LOSSY"
	run_traffic

	expect_intact data lossy
	read_ports sw
	counter sw:h2.control_ignored == 6
	counter sw:h2.3.pause_rx == 0
	counter sw:h2.3.paused_ns == 0
	counter sw:h2.0.paused_ns == 0
	result "short and foreign control frames are counted and ignored; a lossy priority goes on"
}

# Block the way out for 1.5 s. The switch has to keep h1 paused for several XOFFs' length.
own_frames()
{
	local pcap=$scratch/pfc.pcap xoffs mac fields expected

	star 2
	ports watchdog off
	apply
	storm hold h2:eth0 3 0 1500
	udp data h1 h2 count=200 start=50ms
	capture pfc h1:eth0 0x8808 "file=$pcap"
	run_traffic

	expect_intact data
	expect_lossless sw h1
	expect_drained sw
	xoffs=${port[sw:h1.3.pause_tx]}
	expect "XOFFs" "$xoffs" '>=' 4
	counter h1:eth0.3.pause_rx == "$xoffs"
	flow pfc.tagged == 0
	if virtual_time; then
		expect_near "h1's pause" "${port[h1:eth0.3.paused_ns]}" "1450 * $MS" 2
		expect "XONs" "${got[pfc.frames]} - $xoffs" == 1
	fi
	result "a congested port sends XOFF, refreshes it, and ends with XON"

	hash tshark 2>/dev/null || { skip "tshark decodes our frames" "no tshark"; return; }
	mac=$(on sw cat /sys/class/net/h1/address)
	fields=$(tshark -nr "$pcap" -T fields -E separator=' ' -e frame.len -e eth.dst -e eth.src \
		-e eth.type -e macc.opcode -e macc.cbfc.enbv -emacc.cbfc.pause_time.c{0..7} \
		-e _ws.expert 2>/dev/null)
	expected="60 01:80:c2:00:00:01 $mac 0x8808 0x0101 0x0008 0 0 0"
	expect "XOFFs decoded" "$(grep -cxF "$expected 65535 0 0 0 0 " <<<"$fields")" == "$xoffs"
	expect "XONs decoded" "$(grep -cxF "$expected 0 0 0 0 0 " <<<"$fields")" == \
		"${got[pfc.frames]} - $xoffs"
	expect_same "the last frame" "${fields##*$'\n'}" "$expected 0 0 0 0 0 "
	result "tshark decodes our frames: address, source, type, opcode, timers and length"
}

incast_with()
{
	star 3
	ports prio-pfc "3:$1"
	congestible h3
	apply
	incast 2 h3 count=600
	run_traffic
}

pfc_prevents_loss()
{
	incast_with on
	expect_intact "${flows[@]}"
	expect_lossless sw h1 h2
	expect_drained sw
	counter sw:h1.3.pause_tx '>' 0
	counter sw:h2.3.pause_tx '>' 0
	counter sw:h1.3.rx_packets == 600
	counter sw:h3.3.packets == 1200
	counter sw:h3.3.bytes == "1200 * $FRAME"
	result "an incast is paused and loses nothing"
	clean_up

	incast_with off
	count_lost
	read_ports sw
	expect lost "$lost" '>' 0
	counter sw:h3.3.drops == "$lost"
	sum sw 3.pause_tx == 0
	result "control: without PFC it drops, and counts every drop"
}

# h1 ignores the link's rate and its pauses, and each burst calls for an XOFF and an XON.
flapping()
{
	star 2
	queue_tc sw qdisc add dev h1 root lossless rate 8kbit prio 3 xoff 2000 xon 0 headroom 1mb
	queue_tc sw qdisc add dev h2 root lossless rate 100mbit
	apply
	udp data h1 h2 count=800 burst=4 every=250us
	run_traffic
	read_ports sw
	counter sw:h1.3.pause_tx '>' 0
	# What the link sends in the time of two full frames.
	counter sw:h1.qlen '<=' "2 * 1542 / 84 + 2"
	result "PFC frames do not pile up behind a slow link"
}

run_cases crafted_xoff later_frames_overwrite zero_source ignored_frames own_frames \
	pfc_prevents_loss flapping
