#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run each benchmark $REPEATS times, and print the median and range of each of its figures.
#
# Usage: run.sh SCRIPT...

set -uo pipefail

# Lines of NAME, VALUE and UNIT between tabs are figures. Any other line is a remark.
summarise()
{
	awk -F '\t' '
	NF != 3 { if (!said[$0]++) print "  " $0; next }
	!count[$1] { names[++figures] = $1; unit[$1] = $3 }
	{
		for (i = ++count[$1]; i > 1 && value[$1, i - 1] > $2 + 0; i--)
			value[$1, i] = value[$1, i - 1]
		value[$1, i] = $2 + 0
	}
	function show(x) { return sprintf(x >= 100 || x <= -100 ? "%.0f" : "%.3g", x) }
	END {
		for (f = 1; f <= figures; f++) {
			name = names[f]
			n = count[name]
			median = (value[name, int((n + 1) / 2)] + value[name, int(n / 2) + 1]) / 2
			printf "  %-60s %10s %-10s (%s to %s, n=%d)\n", name, show(median),
			       unit[name], show(value[name, 1]), show(value[name, n]), n
		}
	}'
}

repeat()
{
	local round

	for ((round = 0; round < ${REPEATS:-3}; round++)); do
		bash "$1" </dev/null || return
	done
}

if (($# == 0)); then
	echo "No benchmark has such a name." >&2
	exit 2
fi
unset MAKEFLAGS MFLAGS MAKELEVEL
status=0
for script; do
	echo "$script"
	repeat "$script" | summarise || { echo "  FAILED"; status=1; }
done
exit $status
