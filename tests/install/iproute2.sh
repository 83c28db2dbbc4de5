#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 900
#
# make iproute2-patch, against Debian 13's iproute2, or the unpatched tree in $IPROUTE2.

source "$(dirname "$0")/../lib/installed.sh"

tree=$scratch/iproute2

fetch_source()
{
	local apt=(apt-get -qq -c "$scratch/apt/apt.conf")

	scripts/private-apt.sh trixie "$scratch/apt" &&
		sed -i 's/^deb /deb-src /' "$scratch/apt/sources.list" && "${apt[@]}" update &&
		env -C "$scratch" "${apt[@]}" source iproute2/trixie && mv "$scratch"/iproute2-*/ "$tree"
}

build_tc()
{
	env -C "$tree" ./configure && make -C "$tree" -j "$(nproc)" SUBDIRS='lib tc'
}

# show TC: what it prints of a port, as text and as JSON.
show()
{
	# shellcheck disable=SC2016
	"$build/rocelab" guest --engine sim -- sh -ec '
		ip link add name v0 type veth peer name v1
		"$@" qdisc add dev v0 root handle 1: lossless rate 25gbit cable 300m dscp-prio AF41:4 \
			prio-pfc 4:on prio 4 alpha 1/8 ecn min 5kb max 200kb probability 0.01
		"$@" -s qdisc show dev v0 | grep -E "lossless|prio"
		"$@" -s -j qdisc show dev v0 | jq -c ".[0] | .options, .counters"' - "$@"
}

if [ "${IPROUTE2-}" ]; then
	cp -r "$IPROUTE2" "$tree"
else
	quietly fetch_source
fi || bail_out "there is no source of iproute2"

check "make iproute2-patch" quietly make iproute2-patch
check "patch" quietly patch -d "$tree" -p1 --fuzz=0 -i "$build/iproute2-lossless.patch"
check "the build" quietly build_tc
expect_same "warnings about our files" "$(grep 'q_lossless.*warning' "$scratch/log")" ""
result "the patch applies, and tc builds without a warning from it"

patched=$(show env TC_LIB_DIR=/nonexistent "$tree/tc/tc")
note "$("$tree/tc/tc" -V)"
expect_match "the output" "$patched" 'rate 25Gbit.*"ecn_max":204800.*"headroom_drops":0'
expect_same "the output" "$patched" "$(show tc)"
result "that tc needs no plugin, and does as the stock one does with it"
finish
