#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Build the sim engine's kernel unless KERNELS already holds it, and print its directory.
# That is KERNELS/sim-HASH, with the program, "linux", and what modules are built against.
# It never changes once made, so checkouts can share it. The objects stay in
# KERNELS/sim-work-RELEASE, which makes the build after a change to a patch a short one.
#
# The variant "debug" adds config.debug, and "untuned" leaves out the tuning patches.
#
# Usage: build-kernel.sh KERNELS [VARIANT]

set -euo pipefail

here=$(dirname "$(realpath "$0")")
kernels=$(realpath "$1")
source=$kernels/debian/source
release=$(<"$kernels/debian/release")
work=$kernels/sim-work-$release${2:+-$2}

cd "$here"
configs=(config)
patches=(patches/*)
case ${2-} in
debug) configs+=(config.debug) ;;
untuned) mapfile -t patches < <(printf '%s\n' patches/* | grep -v -- -tuning-) ;;
"") ;;
*) echo "No variant \"$2\": there are debug and untuned." >&2 && exit 2 ;;
esac
hash=$(tail -n +1 "${configs[@]}" "${patches[@]}" kernel/* | sha256sum)
hash=$(sha256sum <<<"$release $hash")
dir=$kernels/sim-${hash:0:12}

# Gather in DIR our files, and every file that a patch changes now or did before.
patch_files()
{
	sed -n 's|^+++ b/||p' "${patches[@]}" | sort -u - "$work/.patched" -o "$work/.patched"
	tar -C "$source" -cT "$work/.patched" | tar -C "$1" -x
	cat "${patches[@]}" | patch -s -d "$1" -p1 --fuzz=0 --no-backup-if-mismatch
	cp -r "$here/kernel" "$1/arch/um/sim"
}

# The work tree's files are hard links to the source: replace them, never write to them.
update_work_tree()
{
	if [ ! -f "$work/.patched" ]; then
		rm -rf "$work"
		cp -al "$source" "$work"
		touch "$work/.patched"
	fi
	mkdir -p "$work/arch/um/sim" "$dir.new/files"
	patch_files "$dir.new/files"
	find "$dir.new/files" -type f -printf '%P\n' | while read -r file; do
		cmp -s "$dir.new/files/$file" "$work/$file" ||
			cp --remove-destination "$dir.new/files/$file" "$work/$file"
	done
	rm -r "$dir.new/files"
}

kbuild()
{
	make -s -C "$work" ARCH=um KBUILD_BUILD_VERSION=1 KBUILD_BUILD_USER=rocelab \
		KBUILD_BUILD_HOST=rocelab KBUILD_BUILD_TIMESTAMP=2025-01-01 "$@"
}

build()
{
	cat "${configs[@]}" >"$work/wanted.config"
	kbuild KCONFIG_ALLCONFIG=wanted.config allnoconfig
	if grep ^CONFIG_ "$work/wanted.config" | grep -vxFf "$work/.config"; then
		echo "Linux $release does not take the settings above."
		return 1
	fi
	kbuild CFLAGS_iomap.o=-w linux modules
}

install_kernel()
{
	tar -C "$work" -c --exclude='*.[oa]' linux Makefile .config Module.symvers \
		modules.{order,builtin,builtin.modinfo} include scripts kernel/time \
		arch/{um,x86/{Makefile.um,include,lib,um}} | tar -C "$dir.new" -x
	mv "$dir.new" "$dir"
}

exec {lock}>"$kernels/sim.lock"
[ -d "$dir" ] || flock "$lock"
if [ ! -d "$dir" ]; then
	echo "  KERNEL   sim (a few minutes the first time)"
	rm -rf "$dir.new"
	update_work_tree
	build
	install_kernel
fi >&2
echo "$dir"
