# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Queue up flows, storms and captures, then "run_traffic". Each takes further KEY=VALUE words
# of lossless_traffic, and its results are ${got[NAME.KEY]}.

# shellcheck disable=SC2034,SC2154 # shared with the other libraries and the scripts
declare -A got
actors=()

# Traffic classes: DSCP and ECT(0).
ROCE=106	# DSCP 26, priority 3
ROCE_4=138	# DSCP 34, which tests map to priority 4
CNP=194		# DSCP 48, priority 6
LOSSY=2		# DSCP 0, priority 0

US=1000
MS=1000000

# udp NAME FROM TO [KEY=VALUE...]
udp()
{
	actors+=(udp "name=$1" "from=$2" "to=$3" "address=${address[$3]}" "${@:4}")
}

# tcp NAME FROM TO [KEY=VALUE...]
tcp()
{
	actors+=(tcp "name=$1" "from=$2" "to=$3" "address=${address[$3]}" "${@:4}")
}

# frame NAME PORT HEX [KEY=VALUE...]: once, unless told otherwise.
frame()
{
	actors+=(frame "name=$1" "from=${2%:*}" "device=${2#*:}" "hex=$3" count=1 "${@:4}")
}

# capture NAME PORT ETHERTYPE [KEY=VALUE...]
capture()
{
	actors+=(capture "name=$1" "to=${2%:*}" "device=${2#*:}" "type=$3" "${@:4}")
}

# pfc_hex PRIORITIES QUANTA [SOURCE]: set $hex to an 802.1Qbb frame. PRIORITIES are digits.
pfc_hex()
{
	local prio enable=0 timers='' timer

	for prio in {0..7}; do
		timer=0000
		if [[ $1 == *$prio* ]]; then
			((enable |= 1 << prio))
			printf -v timer %04x "$2"
		fi
		timers+=$timer
	done
	printf -v hex '0180c2000001%s88080101%04x%s%052d' "${3:-0200000000ff}" "$enable" "$timers" 0
}

# pause NAME PORT PRIORITIES QUANTA [KEY=VALUE...]: sent from PORT to its peer.
pause()
{
	pfc_hex "$3" "$4"
	frame "$1" "$2" "$hex" "${@:5}"
}

# storm NAME PORT PRIORITIES START_MS LENGTH_MS: the longest XOFF every 10 ms, then an XON.
storm()
{
	pause "$1" "$2" "$3" 65535 "start=$4ms" every=10ms "count=$(($5 / 10))"
	pause "$1_xon" "$2" "$3" 0 "start=$(($4 + $5))ms"
}

# start_traffic [linger=TIME]: in the background; returns once its clock is about to start.
start_traffic()
{
	local key value

	require lossless_traffic
	[[ -p $scratch/traffic ]] || mkfifo "$scratch/traffic"
	lossless_traffic "prefix=$NS" "$@" "${actors[@]}" >"$scratch/traffic" &
	traffic_pid=$!
	defer stop "$traffic_pid"
	exec {traffic_out}<"$scratch/traffic"
	actors=()
	read -r key value <&"$traffic_out" || bail_out "lossless_traffic did not start"
	got=([$key]=$value)
}

wait_traffic()
{
	local key value

	while read -r key value; do
		got[$key]=$value
	done <&"$traffic_out"
	exec {traffic_out}<&-
	wait "$traffic_pid" || bail_out "lossless_traffic failed"
}

# End the sending now, and wait for what is on its way.
stop_traffic()
{
	kill "$traffic_pid" 2>/dev/null
	wait_traffic
}

run_traffic()
{
	start_traffic "$@"
	wait_traffic
}

# expect_intact FLOW...: something was sent, and all of it arrived in order.
expect_intact()
{
	local flow

	for flow; do
		expect "$flow: sent" "${got[$flow.sent]}" '>' 0
		expect "$flow: lost" "${got[$flow.lost]}" == 0
		expect "$flow: out of order" "${got[$flow.reordered]}" == 0
	done
}

# arrivals FLOW FIRST_SLOT LAST_SLOT: set $arrivals to the flow's count in those slots.
arrivals()
{
	local slot

	arrivals=0
	[[ -n ${got[$1.slot.0]} ]] || bail_out "$1 has no slots"
	for ((slot = $2; slot <= $3; slot++)); do
		((arrivals += ${got[$1.slot.$slot]:-0}))
	done
	return 0
}
