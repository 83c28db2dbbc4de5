#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a vm guest: become a stock Debian machine, install the packages, use them and remove them.
#
# Usage: dkms_guest.sh DEBIAN-KERNEL DKMS-PACKAGE

source "$(dirname "$0")/installed.sh"

[[ ${ROCELAB_ENGINE-} = vm ]] || bail_out "this is for a vm guest only"

kernel=$1
modules=/lib/modules/$(uname -r)
unset ROCELAB ROCELAB_ENGINE

make_writable()
{
	mkdir -p "/run/upper$1" "/run/work$1"
	mount -t overlay stock -o "lowerdir=$1,upperdir=/run/upper$1,workdir=/run/work$1" "$1"
}

# Debian's modules, but only those we use: an emulated depmod takes minutes over all of them.
become_stock()
(
	set -e
	used=$(modprobe -C /dev/null --show-depends -a rdma_rxe rdma_ucm veth crc32_generic |
	       grep -o '/kernel/[^ ]*' | sort -u)
	modprobe -r sch_lossless rdma_rxe rdma_ucm

	# This also hides what the guest has laid over /usr/lib.
	for directory in /usr /etc /var; do
		make_writable $directory
	done
	rm -rf "$modules"
	for file in $used /kernel/drivers/infiniband/sw/rxe/rdma_rxe.ko.xz \
		    /modules.{order,builtin,builtin.modinfo}; do
		install -D -m 644 "$kernel/modules$file" "$modules$file"
	done
	ln -s "$kernel/headers" "$modules/build"
	depmod
	# Nothing may come from the tree that the packages were made in.
	mount -t tmpfs empty "$build/guest"
)

# With triggers, man-db would index every page.
run_dpkg()
{
	local start=$SECONDS

	quietly dpkg --no-triggers "$@" && note "dpkg $1 took $((SECONDS - start)) s"
}

host_lacks()
{
	"$1" doctor host --json | jq -r '.engines[0].missing | map(.message) | join("; ")'
}

add_rxe()
{
	rdma link add rxe0 type rxe netdev eth0
}

# On the left of ||, its "set -e" would have no effect.
become_stock
# shellcheck disable=SC2181
(($? == 0)) || bail_out "the guest cannot be made a stock machine"
ip link add name eth0 type veth peer name peer0

tc qdisc add dev eth0 root lossless 2>/dev/null && fail "the qdisc is there already"
check "the stock rxe loads" modprobe rdma_rxe
expect_match "what doctor misses" "$(host_lacks "$build/rocelab")" \
	'sch_lossless module is not installed; .*rdma_rxe module is not installed'
result "a stock machine has neither module"

if ! run_dpkg --install "$2" "$build"/rocelab*.deb; then
	note "$(tail -n 40 /var/lib/dkms/rocelab/*/build/make.log)"
	bail_out "the packages do not install"
fi
note "$(<"$scratch/log")"
expect_match "the status" "$(dkms status rocelab)" ': installed$'
expect_match "the modules" "$(modinfo -n sch_lossless rdma_rxe)" \
	'updates/dkms/sch_lossless.*updates/dkms/rdma_rxe'
expect_same "what doctor misses" "$(host_lacks rocelab)" "the stock rdma_rxe is loaded"
check "the stock rxe unloads" modprobe -r rdma_rxe
expect_same "what doctor misses then" "$(host_lacks rocelab)" ""
result "DKMS builds and installs both modules"

check "the module is not loaded" test ! -d /sys/module/sch_lossless
check "tc" tc qdisc add dev eth0 root lossless
expect_match "the qdisc" "$(tc qdisc show dev eth0)" 'qdisc lossless .*prio-pfc'
check "deleting it" tc qdisc del dev eth0 root
check "unloading it" modprobe -r sch_lossless
result "the stock tc finds the plugin, and the module loads by itself"

rocelab run incast --engine host --set topology.hosts=3 --set topology.rate=10M \
	--set traffic.0.size=512kb --json >"$scratch/result"
status=$?
# A busy machine may fall behind, and must then say so.
expect_same "the exit status" $status "$(jq 'if .lateness.trusted then 0 else 3 end' "$scratch/result")"
expect_same "the engine, bytes and drops" \
	"$(jq -c '[.engine, .summary.bytes, .summary.drops]' "$scratch/result")" '["host",1048576,0]'
result "the host engine runs a scenario"

expect_incast as_user rocelab
result "an ordinary user runs the incast"

check "our rxe makes a device" add_rxe
check "it has congestion control" test -d /sys/class/infiniband/rxe0/cc
check "deleting it" rdma link delete rxe0
installed=$(dpkg --listfiles rocelab rocelab-tc rocelab-dkms | grep -E 'rocelab|lossless')
check "dpkg --purge" run_dpkg --purge rocelab rocelab-tc rocelab-dkms
expect_same "files that are left" "$(xargs ls -d 2>/dev/null <<<"$installed")" ""
expect_same "modules that are left" "$(find "$modules/" -path '*/updates/*' -type f)" ""
check "ours unload" rmmod rdma_rxe sch_lossless
tc qdisc add dev eth0 root lossless 2>/dev/null && fail "the qdisc is still there"
check "rxe makes a device" add_rxe
check "it is the stock one" test ! -e /sys/class/infiniband/rxe0/cc -a ! -e /sys/module/rdma_rxe/version
result "removal restores the stock rxe"
finish
