#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 1800
#
# A fresh clone holds all that installing needs. It has only what is committed, and shares $KERNELS.

source "$(dirname "$0")/../lib/installed.sh"

git rev-parse --git-dir &>/dev/null || skip_all "this is not a git checkout"

check "git clone" git clone --quiet "file://$PWD" "$scratch/clone"
check "make install" quietly make -C "$scratch/clone" install DESTDIR= PREFIX="$scratch/prefix"
expect_incast env -C / "$scratch/clone/build/rocelab"
rm -rf "$scratch/clone"
expect_incast as_user "$scratch/prefix/bin/rocelab"
result "what a clone installs runs without it, for an ordinary user"

check "both guests boot" quietly as_user "$scratch/prefix/bin/rocelab" doctor sim vm
result "so does the vm engine"
finish
