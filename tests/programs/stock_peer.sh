#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Our rxe talks to Debian's own in a second guest, as client and as server. It does so again while
# offering selective repeat, which the stock one must ignore.
#
# turn: alone
# timeout: 400

source "$(dirname "$0")/../../selftests/lib/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
declare -A pids

for end in ours stock; do
	"${ROCELAB:-build/rocelab}" guest --timeout 360 --cable "$scratch/cable" -- \
		bash "$(dirname "$0")/stock_end.sh" $end >"$scratch/$end" 2>&1 &
	pids[$end]=$!
done
for end in ours stock; do
	check "guest $end" wait "${pids[$end]}"
	note "$(<"$scratch/$end")"
	expect "$end: whole rpings" "$(grep -cx 'pings 10' "$scratch/$end")" == 2
	expect "$end: whole pingpongs" "$(grep -c '^10 iters' "$scratch/$end")" == 4
	expect "$end: wrong data" "$(grep -cE 'invalid data|data mismatch' "$scratch/$end")" == 0
done
expect_match "our guest" "$(<"$scratch/ours")" 'has congestion control.* sr_connections 0 '
expect "our modules in the other" "$(grep -c 'has congestion control' "$scratch/stock")" == 0
result "data crosses both ways between our rxe and the stock one"
finish
