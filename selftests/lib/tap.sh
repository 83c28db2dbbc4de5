# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Checks and TAP output. A case is any number of checks, closed by "result".

tap_count=0
tap_failed=0
tap_case_failed=0

note()
{
	local line

	while IFS= read -r line; do
		echo "# $line"
	done <<<"$*"
}

fail()
{
	note "FAILED: $*"
	tap_case_failed=1
	return 1
}

# check WHAT COMMAND...: the command succeeds.
check()
{
	"${@:2}" || fail "$1"
}

# expect WHAT VALUE OPERATOR VALUE: an integer comparison holds. Values may be arithmetic, but
# an empty one, as from a counter that was not there, fails.
expect()
{
	local number='^[-0-9(][-+*/%0-9() ]*$'

	[[ $2 =~ $number && $4 =~ $number ]] || fail "$1: cannot compare '$2' with '$4'" || return
	eval "(( ($2) $3 ($4) ))" || fail "$1 is $(($2)), not $3 $(($4))"
}

# expect_between WHAT VALUE LOW HIGH
expect_between()
{
	expect "$1" "$2" '>=' "$3" && expect "$1" "$2" '<=' "$4"
}

# expect_near WHAT VALUE TARGET PERCENT
expect_near()
{
	expect_between "$1" "$2" "($3) * (100 - $4) / 100" "($3) * (100 + $4) / 100"
}

# expect_same WHAT TEXT TEXT
expect_same()
{
	[[ $2 == "$3" ]] || fail "$1 is '$2', not '$3'"
}

# expect_match WHAT TEXT REGEX
expect_match()
{
	[[ $2 =~ $3 ]] || fail "$1 is '$2', which does not match '$3'"
}

# result NAME
result()
{
	if ((tap_case_failed)); then
		echo -n "not "
		tap_failed=1
	fi
	echo "ok $((++tap_count)) $1"
	tap_case_failed=0
}

# skip NAME REASON
skip()
{
	result "$1 # SKIP $2"
}

skip_all()
{
	echo "1..0 # SKIP $*"
	exit 4
}

# For a set-up that failed: nothing after it would mean anything.
bail_out()
{
	echo "Bail out! $*"
	exit 1
}

# The plan comes last, so that a script that dies on the way has none.
finish()
{
	((tap_case_failed)) && result "checks after the last case"
	echo "1..$tap_count"
	exit "$tap_failed"
}
