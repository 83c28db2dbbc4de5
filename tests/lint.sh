#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each linter is content with every file.
#
# turn: idle
# timeout: 2400

source "$(dirname "$0")/../selftests/lib/tap.sh"

for linter in checkpatch sparse tidy shellcheck pyflakes; do
	check "make lint-$linter" make --keep-going "lint-$linter"
	result "$linter"
done
finish
