#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print rocelab's manual page: TEMPLATE, with each command as its --help describes it.
#
# Usage: manual.sh TEMPLATE ROCELAB

set -euo pipefail
export LC_ALL=C.UTF-8

rocelab=$2

describe()
{
	"$rocelab" "$1" --help | sed -E '
		/^(Usage|Help Options|Application Options):|^  -h, |^$/d
		s/\\/\\e/g; s/…/.../; s/-/\\-/g
		s/^  (rocelab .*)/.SS "\1"/; t
		s/^  (\\-\\-[^ ]+) +/.TP\n.B \1\n\\\&/; t
		s/^  +(.*)/.nf\n  \1\n.fi/; t
		s/^/.PP\n\\\&/'
}

version=$("$rocelab" --version)
sed "/^@COMMANDS@/,\$d; s/@VERSION@/$version/" "$1"
for command in $("$rocelab" help | awk '/^  / && $1 != "help" { print $1 }'); do
	describe "$command"
done
sed '1,/^@COMMANDS@/d' "$1"
