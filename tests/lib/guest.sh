# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What every engine must do. The caller sets $engine.

source "$(dirname "${BASH_SOURCE[0]}")/../../selftests/lib/tap.sh"

build=$(dirname "$(realpath "$ROCELAB")")
scratch=$(mktemp -d /tmp/guest-test.XXXXXX)
trap '"$build/tests/guest/kept" stop "$scratch" 2>/dev/null; rm -rf "$scratch"' EXIT

# capture COMMAND...: sets $status, $out and $err.
capture()
{
	status=0
	"$@" >"$scratch/out" 2>"$scratch/err" || status=$?
	out=$(<"$scratch/out")
	err=$(<"$scratch/err")
}

guest()
{
	capture "$ROCELAB" guest --engine "${engine:?}" --timeout 100 "$@"
}

kept()
{
	"$build/tests/guest/kept" "$1" "$scratch" "${@:2}"
}

eventually()
{
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.05
	done
}

# The processes of a guest that was booted with --kernel-arg "$marker".
marker=test.marker=${scratch##*.}
guest_processes()
{
	pgrep -f -- "loglevel=.*$marker"
}

guest_is_gone()
{
	! guest_processes >/dev/null
}

passes_everything_through()
{
	head -c 300000 /dev/urandom >"$scratch/input"
	echo original >"$scratch/host file"
	mkdir "$scratch/a, b"

	# shellcheck disable=SC2016
	VARIABLE='x  y' guest --writable "$scratch/a, b" --memory 1G -- bash -c '
		cat >"$1/a, b/copy"
		echo changed >>"$1/host file"
		echo "$(id -u)|$PWD|$VARIABLE|$2|$ROCELAB_ENGINE|$(xargs <"$1/host file")"
		touch /run/file && ! touch /usr/file 2>/dev/null || exit
		grep MemTotal /proc/meminfo >&2
		exit 42' - "$scratch" "it's" <"$scratch/input"

	expect "the exit status" "$status" == 42
	expect_same "the output" "$out" "0|$PWD|x  y|it's|$engine|original changed"
	expect_match "the error output" "$err" '^MemTotal: +(9|10)[0-9]{5} kB$'
	check "the input arrives whole" cmp "$scratch/input" "$scratch/a, b/copy"
	expect_same "the host's file" "$(<"$scratch/host file")" original
	result "streams, status, directory, environment and files pass through"
}

# It also boots with a word that the kernel does not know, and so hands to init.
has_our_modules()
{
	guest --kernel-arg no-such-word -- sh -ec '
		rmmod sch_lossless rdma_rxe
		modprobe rdma_rxe
		ip netns add h
		ip link add name v0 type veth peer name v1 netns h
		tc qdisc add dev v0 root netem delay 1ms 1ms distribution normal
		tc -n h qdisc add dev v1 root lossless rate 1gbit
		tc -n h qdisc show dev v1
		ip netns exec h rdma link add r type rxe netdev v1
		ip netns exec h cat /sys/class/infiniband/r/cc/algorithm'
	expect_same "the error output" "$err" ""
	expect_match "the output" "$out" 'qdisc lossless .*rate 1Gbit.*dcqcn'
	result "our modules unload and load again, and tc finds the plugin and its tables"
}

fails_on_a_warning()
{
	guest -- sh -c 'echo "<4>WARNING: CPU: 0 at a test" >/dev/kmsg'
	expect "the exit status" "$status" == 1
	expect_match "the message" "$err" 'logged a warning.*at a test'
	result "a kernel warning fails a command that succeeded"
}

leaves_nothing_when_killed()
{
	local pid

	mkfifo "$scratch/never"
	"$ROCELAB" guest --engine "$engine" --kernel-arg "$marker" -- sh -c 'echo up; cat' \
		>"$scratch/up" 0<>"$scratch/never" &
	pid=$!
	check "the guest starts" eventually test -s "$scratch/up"
	expect "the guest's processes" "$(guest_processes | wc -l)" '>' 0
	kill -KILL "$pid"
	wait "$pid" 2>/dev/null
	check "the guest's processes end" eventually guest_is_gone
	result "SIGKILL leaves no process"
}

needs_no_privilege()
{
	local name="an unprivileged user is root in the guest"
	local as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)

	if ((EUID)); then
		skip "$name" "every case here runs unprivileged"
	elif ! "${as_nobody[@]}" test -r "$build/guest/$engine/kernel"; then
		skip "$name" "only root can read this tree"
	else
		capture "${as_nobody[@]}" env -C / HOME=/nonexistent "$build/rocelab" guest \
			--engine "$engine" --timeout 100 -- sh -c 'ip netns add a && id -u'
		expect_same "the output" "$status $out$err" "0 0"
		result "$name"
	fi
}

keeps_a_guest()
{
	local reader victim

	check "the guest starts" kept start "$engine"
	capture kept start "$engine"
	expect_match "a second start" "$status $err" '^2 .*already up'

	check "a command runs" kept exec mkfifo /run/fifo
	kept exec cat /run/fifo >"$scratch/relayed" </dev/null &
	reader=$!
	head -c 1000000 /dev/urandom >"$scratch/input"
	check "a second runs beside it" kept exec sh -c 'cat >/run/fifo' <"$scratch/input"
	check "the first ends" wait "$reader"
	check "the data arrives whole" cmp "$scratch/input" "$scratch/relayed"

	"$build/tests/guest/kept" exec "$scratch" sh -c 'echo $$; exec sleep 1000' >"$scratch/pid" &
	victim=$!
	check "a third starts" eventually test -s "$scratch/pid"
	kill -KILL "$victim"
	wait "$victim" 2>/dev/null
	check "it ends with its caller" eventually kept exec test ! -e "/proc/$(<"$scratch/pid")"

	capture kept exec no-such-program
	expect_match "a missing program" "$status $err" '^127 .*no-such-program'
	capture kept exec sh -c 'kill -TERM $$'
	expect "the status after a signal" "$status" == 143
	capture kept exec sh -c 'echo "<4>BUG: a test" >/dev/kmsg'
	expect_match "a warning" "$status $err" '^1 .*BUG: a test'

	check "the guest stops" kept stop
	capture kept exec true
	expect_match "a command after that" "$status $err" '^2 .*no guest'
	result "a kept guest runs several commands at once"
}
