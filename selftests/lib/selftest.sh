# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a selftest sources. It then defines its cases as functions and ends with "run_cases".

lib=${BASH_SOURCE[0]%/*}
source "$lib/tap.sh"
source "$lib/process.sh"
source "$lib/fabric.sh"
source "$lib/counters.sh"
source "$lib/traffic.sh"

# kselftest builds our helpers in bin/, and our own make under build/.
PATH=$lib/../bin:$lib/../../build/selftests:$PATH:/usr/sbin:/sbin

# A mistyped check must not pass by never having run. bash calls this in a subshell.
command_not_found_handle()
{
	echo "Bail out! $1: command not found" >&2
	kill $$
}

# require PROGRAM...
require()
{
	local program

	for program; do
		hash "$program" 2>/dev/null || skip_all "$program is not installed"
	done
}

qdisc_is_unused()
{
	(($(</sys/module/sch_lossless/refcnt) == 0))
}

# kmemleak reports an object once it is 5 s old and two scans have found it unchanged.
expect_no_leak()
{
	local kmemleak=/sys/kernel/debug/kmemleak

	[[ -n ${ROCELAB_ENGINE-} && -w $kmemleak ]] || return 0
	for _ in 1 2; do
		nap 3
		echo scan >"$kmemleak" || fail "kmemleak has stopped"
	done
	expect_same "what kmemleak found" "$(<"$kmemleak")" ""
	result "kmemleak finds nothing"
}

# run_cases FUNCTION...: run each, or those in $CASES, and clean up after each.
run_cases()
{
	local name

	((EUID == 0)) || skip_all "needs root"
	require ip tc jq sysctl
	[[ -d /sys/module/sch_lossless ]] || skip_all "sch_lossless is not loaded"
	process_init
	for name in ${CASES:-$@}; do
		"$name"
		clean_up
	done
	expect_no_leak
	finish
}
