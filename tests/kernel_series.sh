#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A build for an unsupported kernel stops at once, and says why.

source "$(dirname "$0")/../selftests/lib/tap.sh"

# refused SERIES MAKE_ARGUMENT...
refused()
{
	local said

	said=$(make -n "${@:2}" 2>&1)
	expect "the status" $? == 2
	expect_match "the message" "$said" "Linux $1 is not supported: .* only: 6\.12 [0-9]"
}

refused 6.1 KERNEL_SERIES=6.1
result "make refuses an older series"

refused 6.18 -f Kbuild src=. VERSION=6 PATCHLEVEL=18
result "kbuild refuses a series between the supported ones"
finish
