#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Build the debug kernel from the source in DEBIAN, or bring it up to date. DIR gets the layout
# that scripts/fetch-kernel.sh gives DEBIAN, so the vm engine's rules serve both.
#
# Usage: build-kernel.sh DEBIAN DIR

set -euo pipefail

here=$(dirname "$(realpath "$0")")
source=$(realpath "$1/source")
dir=$(realpath -m "$2")
objects=$dir/headers

# What only User-Mode Linux has, what our config replaces, and what no selftest uses.
NOT_FROM_SIM='UML|HOSTFS|STDERR_CONSOLE|NULL_CHAN|STACK_ORDER|HZ_1000|LOCALVERSION'
NOT_FROM_SIM+='|NF_TABLES|NFT_|_TUN=|TCP_CONG'

kbuild()
{
	make -s -C "$source" O="$objects" KBUILD_BUILD_VERSION=1 KBUILD_BUILD_USER=rocelab \
		KBUILD_BUILD_HOST=rocelab KBUILD_BUILD_TIMESTAMP=2025-01-01 "$@"
}

mkdir -p "$objects" "$dir/modules"
exec {lock}>"$dir/lock"
flock "$lock"

wanted=$(grep -Ehv "$NOT_FROM_SIM" "$here"/../sim/config{,.debug} | grep -h ^CONFIG_ - "$here/config")
summary="$(<"$1/release") $wanted"
[ -f "$dir/summary" ] && [ "$summary" = "$(<"$dir/summary")" ] && exit 0

echo "  KERNEL   debug (about 20 minutes of one core the first time)"
echo "$wanted" >"$objects/wanted.config"
kbuild KCONFIG_ALLCONFIG="$objects/wanted.config" allnoconfig
if grep -vxFf "$objects/.config" "$objects/wanted.config"; then
	echo "Linux $(<"$1/release") does not take the settings above." >&2
	exit 1
fi
kbuild bzImage modules

ln -sfn "$source" "$dir/source"
cp "$objects/arch/x86/boot/bzImage" "$dir/vmlinuz"
cp "$objects"/modules.{order,builtin,builtin.modinfo} "$dir/modules"
cp "$objects/include/config/kernel.release" "$dir/release"
echo "$summary" >"$dir/summary"
