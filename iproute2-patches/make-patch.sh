#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print a patch that adds the given files to an iproute2 tree and builds them into tc.

set -euo pipefail

objects=()

printf '%s\n' "Subject: [PATCH] tc: add support for the lossless qdisc" "" \
	"Parse and print the settings and counters of sch_lossless, and add its" \
	"manual page." "---"

for file; do
	name=${file##*/}
	case $file in
	*.8) path=man/man8/$name ;;
	*/uapi/*) path=include/uapi/linux/$name ;;
	*) path=tc/$name ;;
	esac
	[[ $name = *.c ]] && objects+=("${name%.c}.o")

	printf '%s\n' "--- /dev/null" "+++ b/$path" "@@ -0,0 +1,$(wc -l <"$file") @@"
	sed 's/^/+/' "$file"
done

printf '%s\n' "--- a/tc/Makefile" "+++ b/tc/Makefile" "@@ -13,2 +13,3 @@" \
	" TCMODULES += q_fifo.o" "+TCMODULES += ${objects[*]}" " TCMODULES += q_sfq.o"
