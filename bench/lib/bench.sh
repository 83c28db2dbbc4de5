# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a benchmark sources. One run of a benchmark measures each of its figures once.

ROCELAB=${ROCELAB:-build/rocelab}
# Divide the amount of work by this.
SCALE=${SCALE:-1}

# figure NAME EXPRESSION UNIT: the expression is awk's, in floating point.
figure()
{
	local value

	value=$(awk "BEGIN { printf \"%f\", $2 }") || exit
	printf '%s\t%s\t%s\n' "$1" "$value" "$3"
}

# time_rocelab NAME ARGUMENT...: its wall time as a figure, and its output in $scratch/out.
# Findings are fine, but not an error.
time_rocelab()
{
	local start=$EPOCHREALTIME

	"$ROCELAB" "${@:2}" >"${scratch:?}/out" 2>"$scratch/err" || (($? == 1)) ||
		{ cat "$scratch/err" >&2; exit 1; }
	figure "$1" "$EPOCHREALTIME - $start" s
}

# tree_ticks PID: the CPU time of a process and all that it has started.
tree_ticks()
{
	local stat fields child children

	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
	read -ra fields <<<"${stat##*) }"
	((ticks += fields[11] + fields[12] + fields[13] + fields[14]))
	children=$(cat "/proc/$1"/task/*/children 2>/dev/null)
	for child in $children; do
		tree_ticks "$child"
	done
}

# measure_guest ENGINE COMMAND...: set ${cpu_ns[NAME]} to the host's CPU time for each stretch
# that the command has put between "start" and "stop NAME". It reads a line after each of them.
# A guest's own clock will not do: in the sim engine, computing takes no time.
measure_guest()
{
	local word name ticks start pid from to hertz

	hertz=$(getconf CLK_TCK)
	declare -gA cpu_ns=()
	coproc guest { exec "$ROCELAB" guest --engine "$1" -- "${@:2}"; }
	pid=$!
	exec {from}<&"${guest[0]}" {to}>&"${guest[1]}"
	while read -r word name <&"$from"; do
		ticks=0
		tree_ticks "$pid"
		# shellcheck disable=SC2034 # for the caller
		case $word in
		start) start=$ticks ;;
		stop) cpu_ns[$name]=$(((ticks - start) * 1000000000 / hertz)) ;;
		*) echo "$word $name" >&2; continue ;;
		esac
		echo >&"$to"
	done
	exec {from}<&- {to}>&-
	wait "$pid" || exit
}

# measured NAME COMMAND...: in the guest.
measured()
{
	echo start
	read -r
	"${@:2}"
	echo "stop $1"
	read -r
}
