#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Make ROOT/lib/modules/RELEASE for a guest: links to the kernel's modules and to ours,
# which take precedence, and modprobe's index of them.
#
# Usage: index-modules.sh ROOT RELEASE KERNEL-MODULES OUR-MODULES

set -euo pipefail
shopt -s nullglob
PATH=$PATH:/usr/sbin:/sbin

dir=$1/lib/modules/$2
kernel=$(realpath "$3")
ours=("$4"/*/*.ko)

# Indexing takes seconds, and seldom has anything new to say.
summary=$(echo "$kernel" "${ours[@]}"
	  for module in "${ours[@]}"; do modinfo "$module" | grep -E '^(depends|alias):'; done)
[ -f "$dir/summary" ] && [ "$summary" = "$(<"$dir/summary")" ] && exit 0

rm -rf "${1:?}/lib"
mkdir -p "$dir/updates"
ln -s "$kernel"/modules.{order,builtin,builtin.modinfo} "$dir"
[ ! -d "$kernel/kernel" ] || ln -s "$kernel/kernel" "$dir"
[ ${#ours[@]} = 0 ] || ln -sr "${ours[@]}" "$dir/updates"
depmod -C /dev/null -b "$1" "$2"
echo "$summary" >"$dir/summary"
