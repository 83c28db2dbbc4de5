#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Allocations fail, but only those made with one of our modules on the stack. KASAN and kmemleak
# judge the error paths.
#
#   h1 ---+
#         sw --- h3
#   h2 ---+
#
# engines: debug
# timeout: 300

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib/qdisc.sh"
source "$(dirname "$0")/lib/rxe.sh"

FAILSLAB=/sys/kernel/debug/failslab
PLENTY=1000000

# failslab NAME=VALUE...
failslab()
{
	local setting

	for setting; do
		echo "${setting#*=}" >"$FAILSLAB/${setting%=*}" || bail_out "cannot set $setting"
	done
}

# Set $injected to the failures since the last call.
count_injected()
{
	injected=$((PLENTY - $(<"$FAILSLAB/times")))
	failslab times="$PLENTY"
}

# spare FUNCTION: fail nothing with it on the stack. This replaces the last one.
spare()
{
	local symbols

	mapfile -t symbols < <(grep -m1 -A1 " $1\$" /proc/kallsyms)
	failslab reject-start="0x${symbols[0]%% *}" reject-end="0x${symbols[1]%% *}"
}

# each_failure STRIDE JUDGE COMMAND...: fail the command's first allocation, then the next, until
# it makes no more. Every STRIDE failures the step doubles. JUDGE sees $status and $said.
each_failure()
{
	local nth=1 tries=0 refusals=0

	# kmemleak would make good the failures of its own records.
	spare __alloc_object
	count_injected
	for (( ; ; nth += 1 << tries++ / $1)); do
		said=$(echo "$nth" >/proc/self/fail-nth && exec "${@:3}" 2>&1)
		status=$?
		count_injected
		((injected)) || break
		((status == 0 || ++refusals))
		expect "the status when allocation $nth fails" "$status" '<' 128
		"$2"
	done
	note "${*:3}: $tries failures up to allocation $nth gave $refusals errors"
	expect "errors" "$refusals" '>' 0
	expect "the status with no failure" "$status" == 0
}

options()
{
	tc -n "$NS"sw qdisc show dev h1
}

# The core does without some allocations, such as that of a shorter list of hooks.
all_or_nothing()
{
	if ((!status)); then
		expect_same "the port after a success" "$(options)" "$after"
		check "undoing it" "${tc[@]}" "${undo[@]}"
	fi
	expect_same "the port" "$(options)" "$before"
}

# each_tc_failure WORD...: the words in $undo take it back.
each_tc_failure()
{
	local before after

	before=$(options)
	check "tc $*" "${tc[@]}" "$@"
	after=$(options)
	check "undoing it" "${tc[@]}" "${undo[@]}"
	each_failure 100 all_or_nothing "${tc[@]}" "$@"
}

qdisc_set_up()
{
	local tc=(tc -n "$NS"sw qdisc) first=(dev h1 root handle 1: lossless) undo

	star 1
	apply
	undo=(delete dev h1 root)
	each_tc_failure add "${first[@]}" balance flowlet
	undo=(replace "${first[@]}" balance flowlet)
	each_tc_failure replace dev h1 root handle 9: lossless
	"${tc[@]}" "${undo[@]}"
	each_tc_failure change "${first[@]}" rate 1gbit
	result "short of memory, a qdisc is set up in full, or refused with the port as it was"
}

# The core does without some files.
no_device_left()
{
	((status)) || check "deleting it" "${rdma[@]}" link delete mine
	expect_same "the devices" "$("${rdma[@]}" link)" ""
}

device_set_up()
{
	local rdma=(nsenter "--net=/run/netns/$NS"h1 rdma)

	star 1
	apply
	each_failure 4 no_device_left "${rdma[@]}" link add mine type rxe netdev eth0
	result "an rxe device that cannot get its memory leaves nothing behind"
}

rdma_fabric()
{
	star 3
	lossless_all rate 10mbit
	lossless sw:h3 prio 3 ecn min 0 max 5000 probability 1
	apply
	add_nics
}

nothing_corrupt()
{
	[[ $said != *corrupt\ [1-9]* ]] || fail "$said"
}

queue_pair_set_up()
{
	rdma_fabric
	set_cc all recovery=selective
	each_failure 100 nothing_corrupt rxe_flows bytes=1 size=1 write "$NS"h1 "$NS"h2
	result "a queue pair that cannot get its memory is an error for its program"
}

# failing PERCENT COMMAND...: of the allocations that cannot sleep.
failing()
{
	# The core would lose a completion event, and with it the program's wake-up.
	spare ib_uverbs_comp_handler
	count_injected
	failslab ignore-gfp-wait=Y probability="$1"
	"${@:2}"
	failslab ignore-gfp-wait=N probability=0
	count_injected
	note "$injected allocations failed"
	expect "failures" "$injected" '>' 0
}

qdisc_data()
{
	star 3
	lossless_all rate 10mbit prio 3 xoff 5000
	link_rate h3 2mbit
	apply
	incast 2 h3 count=200
	failing 30 run_traffic
	expect_intact f1 f2
	result "a PFC frame that cannot be built is tried again, and nothing is lost"

	udp large h1 h2 count=400 segments=4
	failing 10 run_traffic
	read_ports h1
	flow large.lost '>' 0
	flow large.lost == "4 * ${port[h1:eth0.3.drops]}"
	result "a GSO packet that cannot be cut up is a counted drop"
}

rdma_data()
{
	local recovery n ended

	rdma_fabric
	for recovery in go-back-n selective; do
		set_cc all recovery="$recovery"
		failing 2 run_flows time_us=$((60000000 * SLOWER)) copies=6 bytes=8192 size=4096 \
			write h1 h3 read h2 h3 send h2 h3 2>/dev/null
		for ((n = 0, ended = 0; n < flows; n++)); do
			expect "flow $n: corrupt messages" "${flow[$n.corrupt]}" == 0
			((ended += ${flow[$n.done]}))
			[[ ${flow[$n.done]} == 1 || ${flow[$n.status]} != success ]] ||
				fail "flow $n has hung"
		done
		note "$ended of $flows flows ended well"
		run_flows copies=1 bytes=8192 size=4096 write h1 h3 read h2 h3
		expect_delivered
		result "with $recovery, each flow delivers right data or fails, and the next one works"
	done
}

# Ours are the only modules.
aim()
{
	local size address low=0 high=0

	while read -r _ size _ _ _ address _; do
		((low = low && low < address ? low : address))
		((high = high && high > address + size ? high : address + size))
	done </proc/modules
	failslab verbose=0 ignore-gfp-wait=N times="$PLENTY" stacktrace-depth=32 \
		"$(printf require-start=%#x "$low")" "$(printf require-end=%#x "$high")"
}

[[ -n ${ROCELAB_ENGINE-} && -e $FAILSLAB/require-start ]] || skip_all "needs a debug kernel"
aim
cases=(qdisc_data rdma_data)
# Set-up has no races, and is very slow on emulated CPUs.
[[ $ROCELAB_ENGINE == sim ]] && cases+=(qdisc_set_up device_set_up queue_pair_set_up)
run_cases "${cases[@]}"
