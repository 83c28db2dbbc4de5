#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The test runner lets no kind of broken test pass.

source "$(dirname "$0")/../selftests/lib/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# judged NAME STATUS LAST_LINE SCRIPT
judged()
{
	local output

	printf '%s\n' "$4" >"$scratch/test.sh"
	output=$(/usr/bin/python3 -B "$(dirname "$0")/runner" --build "$scratch" "$scratch/test.sh")
	expect "the status" $? == "$2"
	expect_same "the last line" "${output##*$'\n'}" "$3"
	result "$1"
}

judged "passes and skips" 0 "1 passed, 0 failed, 1 skipped" 'printf "1..2\nok 1\nok 2 # SKIP\n"'
judged "a whole test skipped" 0 "0 passed, 0 failed, 1 skipped" 'echo "1..0 # SKIP"; exit 4'
judged "a failure" 1 "1 passed, 1 failed" 'printf "1..2\nok 1\nnot ok 2\n"'
judged "no plan" 1 "1 passed, 1 failed" 'echo ok 1'
judged "a short plan" 1 "1 passed, 1 failed" 'printf "1..2\nok 1\n"'
judged "no results" 1 "0 passed, 1 failed" 'echo 1..0'
judged "a crash after the results" 1 "1 passed, 1 failed" 'printf "1..1\nok 1\n"; kill -9 $$'
judged "a timeout" 1 "1 passed, 1 failed" $'# timeout: 3\nprintf "1..1\\nok 1\\n"; sleep 60'
finish
