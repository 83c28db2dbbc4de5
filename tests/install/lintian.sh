#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 900

source "$(dirname "$0")/../lib/installed.sh"

packages=("$build"/rocelab*.deb)
expect "the number of packages" ${#packages[@]} == 3
report=$(lintian --allow-root --fail-on error "${packages[@]}" 2>&1)
expect "the exit status" $? == 0
note "$report"
result "lintian reports no error"
finish
