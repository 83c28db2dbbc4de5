#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print an initramfs that holds INIT, MODULE and the modules that mount the host's root.
#
# Usage: initramfs.sh INIT MODULE ROOT RELEASE, where ROOT holds lib/modules/RELEASE

set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT

cp "$1" "$tree/init"
order=10
strip -g -o "$tree/$order-${2##*/}" "$2"
modprobe -C /dev/null -d "$3" -S "$4" --show-depends -a 9pnet_virtio 9p overlay |
	awk '$1 == "insmod" && !seen[$0]++ { sub(/^insmod /, ""); print }' |
	while read -r module; do
		order=$((order + 1))
		xzcat "$module" >"$tree/$order-$(basename "$module" .xz)"
	done

cd "$tree"
find . -type f | sort | cpio --quiet -o -H newc -R 0:0
