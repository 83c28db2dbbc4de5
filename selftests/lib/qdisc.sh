# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shared with the other libraries and the scripts
#
# Set-ups and expectations that the qdisc's tests have in common.

source "${BASH_SOURCE[0]%/*}/selftest.sh"

FRAME=1514
WD=(watchdog detect 200ms restore 400ms action drop)
TWO_LOSSLESS=(dscp-prio 34:4 prio-pfc 4:on)

# ports WORDS...: a new 100 Mbit/s qdisc on every port.
ports()
{
	lossless_all rate 100mbit "$@"
}

# link_rate HOST RATE: both ends of the host's link to sw.
link_rate()
{
	lossless "sw:$1" rate "$2"
	lossless "$1:eth0" rate "$2"
}

# congestible HOST: an emulated CPU may not fill 100 Mbit/s, so there the link is slower.
congestible()
{
	virtual_time || link_rate "$1" 10mbit
}

# For a test whose figures a busy CPU would spoil.
require_virtual_time()
{
	virtual_time || skip_all "needs virtual time"
}

# await PORT.KEY OPERATOR NUMBER
await()
{
	wait_for "${AWAIT_SECONDS:-20}" port_is "$@" || fail "$1 is ${port[$1]}, and never $2 $3"
}

# counter PORT.KEY OPERATOR NUMBER: expect it of the value last read.
counter()
{
	expect "$1" "${port[$1]}" "$2" "$3"
}

# flow NAME.KEY OPERATOR NUMBER
flow()
{
	expect "$1" "${got[$1]}" "$2" "$3"
}

# sum NODE KEY OPERATOR NUMBER
sum()
{
	total "$1" "$2"
	expect "$2 on all of $1" "$total" "$3" "$4"
}

# block HOST PRIORITIES: pause the switch's port to the host, until "unblock".
block()
{
	pfc_hex "$2" 65535
	spawn lossless_traffic "prefix=$NS" frame "from=$1" device=eth0 "hex=$hex" every=50ms \
		time=3600s >/dev/null
	blocker=$!
	await "sw:$1.${2:0:1}.paused" == 1
}

# unblock HOST PRIORITIES
unblock()
{
	stop "$blocker"
	pfc_hex "$2" 0
	lossless_traffic "prefix=$NS" frame "from=$1" device=eth0 "hex=$hex" count=1 >/dev/null
}

# incast SENDERS RECEIVER [KEY=VALUE...]: flows f1 to fN from h1 to hN, listed in $flows.
incast()
{
	local n

	flows=()
	for ((n = 1; n <= $1; n++)); do
		udp "f$n" "h$n" "$2" "${@:3}"
		flows+=("f$n")
	done
}

# Set $lost to the sum over $flows.
count_lost()
{
	local each

	lost=0
	for each in "${flows[@]}"; do
		((lost += ${got[$each.lost]:?}))
	done
	return 0
}

# expect_lossless NODE...: priority 3 dropped nothing. In virtual time the qdisc has no late CPU
# to excuse a headroom overrun with, so one would be a fault in the arithmetic.
expect_lossless()
{
	local node

	read_ports "$@"
	for node; do
		sum "$node" 3.drops == 0
		sum "$node" 3.headroom_drops == 0
		virtual_time || continue
		sum "$node" late_frames == 0
		sum "$node" late_ns == 0
	done
}

# $flows lost packets, and sw counted each as a headroom drop.
expect_headroom_drops()
{
	count_lost
	read_ports sw
	expect lost "$lost" '>' 0
	sum sw 3.headroom_drops == "$lost"
	sum sw 3.drops == "$lost"
	expect_drained sw
}

# expect_drained NODE: as last read, it holds nothing.
expect_drained()
{
	sum "$1" backlog == 0
	sum "$1" pool.used == 0
	sum "$1" 3.ingress_bytes == 0
	sum "$1" 3.pausing == 0
}

# try_tc NODE WORDS...: run tc at once, leaving $status and what it said in $said.
try_tc()
{
	said=$(tc -n "$NS$1" "${@:2}" 2>&1)
	status=$?
}
