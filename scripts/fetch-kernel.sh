#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpack Debian's kernel into DIR without installing it, which would touch /boot:
#
#   DIR/vmlinuz, DIR/modules   the image and its modules
#   DIR/headers                the tree that modules are built against
#   DIR/source                 the source of the same version
#   DIR/release                its "uname -r", written last
#
# Usage: fetch-kernel.sh SERIES DIR

set -euo pipefail

scripts=$(dirname "$(realpath "$0")")
series=$1
dir=$(realpath -m "$2")

# field PACKAGE[=VERSION] NAME
field()
{
	apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n "s/^$2: //p" | head -n 1
}

# Point releases replace each other in the archive, so ask which one is there.
download()
{
	local source=linux-source-$series

	release=$(field "linux-headers-$series-amd64" Depends |
		  grep -o 'linux-headers-[^ ]*-amd64' | head -n 1) || return
	release=${release#linux-headers-}
	version=$(field "linux-headers-$release" Version)
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$source=$version" \
		"linux-image-$release-unsigned=$version" "linux-headers-$release=$version" \
		"linux-headers-${release%-amd64}-common=$version" \
		"linux-kbuild-${release%-amd64}=$version"
}

if ! command -v apt-get >/dev/null; then
	echo "The guests run Debian's Linux $series, and fetching it needs apt-get." >&2
	exit 1
fi

rm -rf "$dir"
mkdir -p "$dir/debs" "$dir/source"
cd "$dir/debs"
if ! download; then
	"$scripts/as-root.sh" apt-get -qq update
	if ! download; then
		echo "apt offers no linux-source-$series with a matching image and headers." >&2
		exit 1
	fi
fi

cd "$dir"
printf '%s\0' debs/*.deb | xargs -0 -P "$(nproc)" -I{} dpkg-deb -x {} root
tar -I 'xz -T0' -xf "root/usr/src/linux-source-$series.tar.xz" -C source --strip-components=1
rm -r debs "root/usr/src/linux-source-$series.tar.xz"

ln -s "root/boot/vmlinuz-$release" vmlinuz
ln -s "root/usr/src/linux-headers-$release" headers
ln -s "$(find root -type d -path "*/lib/modules/$release")" modules
# The packaged Makefile names its other half by the path it has when installed.
sed -i "s|/usr/src/|$dir/root/usr/src/|" headers/Makefile
echo "$release" >release
