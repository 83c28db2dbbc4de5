#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Make the compiler and kbuild's tools, unpacked from a newer Debian release into ROOT, run there
# on that release's C library.
#
# Usage: relocate-tools.sh ROOT

set -euo pipefail

root=$(realpath "$1")
libraries=$root/usr/lib/x86_64-linux-gnu

find "$root"/usr/{bin,libexec,lib/linux-kbuild-*} -type f -executable | while read -r program; do
	# Scripts and libraries have no interpreter.
	patchelf --print-interpreter "$program" &>/dev/null || continue
	# Unlike a RUNPATH, an RPATH holds for the libraries' own libraries too.
	patchelf --force-rpath --set-rpath "$libraries" "$program"
	patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
done

sed -i "s|^\(override CROSS_COMPILE = \)|\1$root/usr/bin/|" \
	"$root"/usr/src/linux-headers-*/.kernelvariables
# Or gcc would take the assembler from PATH.
for directory in "$root"/usr/libexec/gcc/x86_64-linux-gnu/*; do
	ln -sr "$root/usr/bin/x86_64-linux-gnu-as" "$directory/as"
done
