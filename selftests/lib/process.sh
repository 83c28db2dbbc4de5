# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Waiting, background programs and clean-up. Starting a process is slow in a guest, so
# nothing here starts one that it can do without.

deferred=()

# defer COMMAND...: run at the next "clean_up", the latest first.
defer()
{
	deferred=("${*@Q}" "${deferred[@]}")
}

clean_up()
{
	local command

	for command in "${deferred[@]}"; do
		eval "$command"
	done
	deferred=()
}

# Make $scratch, and clean up however the script ends.
process_init()
{
	scratch=$(mktemp -d) || bail_out "no temporary directory"
	trap 'clean_up; rm -rf "$scratch"' EXIT
	trap 'exit 1' INT TERM
	mkfifo "$scratch/never"
	exec {never}<>"$scratch/never"
}

# nap SECONDS
nap()
{
	read -rt "$1" -u "$never" || true
}

# How many times longer everything may take, on a debug kernel.
: "${SLOWER:=1}"

# wait_for SECONDS COMMAND...: poll, less and less often, until it succeeds. SECONDS is a whole number.
wait_for()
{
	local deadline=$((${EPOCHREALTIME/[.,]} + $1 * SLOWER * 1000000)) milliseconds=50

	until "${@:2}"; do
		((${EPOCHREALTIME/[.,]} < deadline)) || return
		nap "0.$((milliseconds / 100))$((milliseconds / 10 % 10))"
		((milliseconds >= 500 || (milliseconds += 10)))
	done
}

# promptly COMMAND...: it succeeds within 10 s.
promptly()
{
	local start=$SECONDS

	check "$*" "$@"
	expect "the seconds for '$*'" $((SECONDS - start)) '<=' $((10 * SLOWER))
}

# stop PID
stop()
{
	kill "$1" 2>/dev/null
	wait "$1" 2>/dev/null
}

# spawn PROGRAM...: run in the background until clean-up at the latest. Its id is in $!.
spawn()
{
	"$@" &
	defer stop $!
}

# True where computing takes no time, so that rates and times are exact.
virtual_time()
{
	[[ $(</proc/cmdline) == *time-travel* ]]
}
