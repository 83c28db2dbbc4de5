#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rocelab guest, in the sim engine.
#
# timeout: 400

engine=sim
source "$(dirname "$0")/lib/guest.sh"

link=$(dirname "$0")/guest/link.sh
spin=$build/tests/guest/spin

refused()
{
	guest "${@:2}"
	expect_match "the answer to '${*:2}'" "$status $err" "^2 rocelab: .*$1"
}

refuses_bad_options()
{
	refused 'name a command'
	refused '"xen"' --engine xen -- true
	refused '"-1"' --timeout -1 -- true
	refused '"nan"' --timeout nan -- true
	refused '"4096"' --memory 4096 -- true
	refused '256M to 256G' --memory 1M -- true
	refused '/nonexistent' --writable /nonexistent -- true
	refused 'only vm' --cable "$scratch/cable" -- true
	result "bad options are refused by name"
}

times_out()
{
	mkfifo "$scratch/silent"
	guest --timeout 5 --kernel-arg "$marker" -- sh -c 'echo "<3>last words" >/dev/kmsg; cat' \
		0<>"$scratch/silent"
	expect "the exit status" "$status" == 3
	expect_match "the message" "$err" 'timed out after 5 s.*last words'
	check "no process is left" guest_is_gone
	result "a hung guest times out, with its console shown"
}

spins_in_virtual_time()
{
	for how in flag counter; do
		guest -- "$spin" $how
		expect_between "the wait for a $how" "$out" 5000000 5000002
	done
	# The loop ends up to a step late, and the read that times it may take one more.
	for how in clock tsc yield ready; do
		guest -- "$spin" $how
		expect_between "the wait on $how" "$out" 5000000 '5000000 * 66 / 64'
	done
	guest -- bash -c 'sleep 0.002 && touch /run/f & until [ -e /run/f ]; do :; done'
	expect "the status of a shell's loop" "$status" == 0
	# Writing the setting retries for a lock that the namespace's removal holds, asleep.
	# shellcheck disable=SC2016
	guest -- bash -ec 'ip netns add a; ip -n a link add br0 up type bridge; ip netns del a
			   for i in {1..60}; do echo $((i % 2)) >/proc/sys/net/ipv4/ip_forward
			   sleep 0.0005; done'
	expect "the status of a retried call" "$status" == 0
	result "programs that spin let virtual time pass"

	guest -- "$spin" compute
	expect_same "the time taken" "$out$err" 0
	result "computing takes no virtual time"

	guest -- "$spin" scatter
	expect_same "the status and the time taken" "$status $out$err" "0 0"
	result "a program may scatter its pages past the host's limit on mappings"
}

says_when_stuck()
{
	guest -- "$spin" forever
	expect_match "an endless spin" "$status $err" '^3 .*cannot progress.*waiting: spin'
	guest -- sleep infinity
	expect_match "an endless sleep" "$status $err" '^3 .*cannot progress.*waiting: sleep'
	guest -- sh -c 'sleep 2h; date -u +%FT%R'
	expect_same "a long sleep" "$status $out" "0 2025-01-01T02:00"
	result "a guest that cannot progress says so, and one that only sleeps does not"
}

# figure COLUMN: a figure of perftest's last result, in hundredths.
figure()
{
	awk -v column="$1" '$1 ~ /^[0-9]+$/ { x = $column } END { printf "%.0f", x * 100 }' <<<"$out"
}

perftest_reports_the_link()
{
	# 4,096 bytes take 4,178 on the wire.
	guest -- "$link" "ib_write_bw --tclass=106 --report_gbits -n 2000"
	expect_near "ib_write_bw" "$(figure 4)" '10000 * 4096 / 4178' 1
	guest -- "$link" "ib_send_lat -n 100"
	expect_near "ib_send_lat" "$(figure 6)" 1001 1
	guest -- "$link" "ib_write_lat -n 100"
	expect_near "ib_write_lat" "$(figure 6)" 1001 1
	result "perftest reports the virtual link's rate and delay"

	guest -- "$link" "env -u LD_PRELOAD ibv_rc_pingpong -g 1 -s 1 -n 20"
	expect_match "ibv_rc_pingpong" "$out" '= 20\.0[0-9] usec/iter'
	result "the kernel alone recognises a loop on a completion queue"
}

repeats_exactly()
{
	local script="$link 'ibv_rc_pingpong -g 1 -n 100' 'ib_write_lat -n 20'
		      cat; date +%s.%N; od -N 16 /dev/urandom; cat /proc/stat"
	local first

	guest -- sh -c "$script" <<<"input"
	first=$out
	expect_match "the first run" "$status $out" '^0 .*PSN.*input.*ctxt'
	guest -- sh -c "$script" < <(sleep 2; echo input)
	expect_same "a run with late input" "$out" "$first"
	result "a run repeats exactly, however the host behaves"
}

stands_still_when_kept()
{
	local before after

	kept start sim
	before=$(kept exec date +%s%N)
	sleep 0.5
	after=$(kept exec date +%s%N)
	expect "the nanoseconds between two commands" "$after - $before" '<' 100000000

	before=${EPOCHREALTIME/./}
	kept exec sleep 1
	expect "the host's microseconds in a sleep" "${EPOCHREALTIME/./} - $before" '>' 900000
	kept stop
	result "a kept guest's clock stops between commands, and never outruns the host's"
}

passes_everything_through
has_our_modules
fails_on_a_warning
refuses_bad_options
times_out
leaves_nothing_when_killed
needs_no_privilege
keeps_a_guest
stands_still_when_kept
spins_in_virtual_time
says_when_stuck
perftest_reports_the_link
repeats_exactly
finish
