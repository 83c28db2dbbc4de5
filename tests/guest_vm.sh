#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rocelab guest, in the vm engine.
#
# turn: alone
# timeout: 400

engine=vm
source "$(dirname "$0")/lib/guest.sh"

joins_two_guests()
{
	local other

	"$ROCELAB" guest --timeout 100 --cable "$scratch/cable" -- sh -c '
		ip address add 10.0.0.1/24 dev eth0 && ip link set eth0 up
		until ip neighbour | grep -q 10.0.0.2; do sleep 0.1; done' &
	other=$!
	guest --cable "$scratch/cable" -- bash -c '
		ip address add 10.0.0.2/24 dev eth0 && ip link set eth0 up
		until ip neighbour | grep lladdr; do echo >/dev/udp/10.0.0.1/9; sleep 0.1; done'
	expect_match "the neighbour" "$out" '^10.0.0.1 dev eth0 lladdr 52:54'
	check "the other guest hears it" wait "$other"
	check "the socket is removed" test ! -e "$scratch/cable"
	result "a cable joins two guests"
}

reports_a_crash()
{
	guest -- sh -c 'echo c >/proc/sysrq-trigger'
	expect "the exit status" "$status" == 1
	expect_match "the message" "$err" 'Kernel panic.*Call Trace'
	result "a kernel panic is shown"
}

# One CPU switches tasks while the other flips a static key of the scheduler's.
survives_patched_code()
{
	local name="the kernel can patch code that its other CPU is running"

	# shellcheck disable=SC2016 # the guest's variables
	guest -- taskset 1 bash -c '
		taskset 2 sh -c "yes | cat" >/dev/null 2>&1 &
		while read -r repairs </sys/module/stale_int3/parameters/repairs &&
		      ((repairs < 3 && SECONDS < 15)); do
			echo $((++flips % 2)) >/proc/sys/kernel/sched_schedstats
		done
		echo "$repairs"'
	if [ "$status" = 0 ] && [ "$out" = 0 ]; then
		skip "$name" "QEMU kept no stale code"
		return
	fi
	expect "the exit status" "$status" == 0
	expect "the stale translations that were dropped" "$out" '>' 0
	result "$name"
}

passes_everything_through
has_our_modules
reports_a_crash
survives_patched_code
leaves_nothing_when_killed
needs_no_privilege
keeps_a_guest
joins_two_guests
finish
