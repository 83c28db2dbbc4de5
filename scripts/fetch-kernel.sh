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
# It is this machine's release that supplies the kernel, or else the backports of DEBIAN-RELEASE.
# Then the compiler comes along, and the headers are set to use it.
#
# Usage: fetch-kernel.sh SERIES DIR [DEBIAN-RELEASE]

set -euo pipefail

scripts=$(dirname "$(realpath "$0")")
series=$1
dir=$(realpath -m "$2")
origin=${3-}
apt=()

# field PACKAGE[=VERSION] NAME
field()
{
	apt-cache "${apt[@]}" show --no-all-versions "$1" 2>/dev/null |
		sed -n "s/^$2: //p" | head -n 1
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

download_backport()
{
	local compiler

	"$scripts/private-apt.sh" "$origin" apt
	apt=(-c apt/apt.conf)
	if ! release=$(apt-cache "${apt[@]}" pkgnames "linux-headers-$series." |
		       grep -E '[0-9]-amd64$' | sort -V | tail -n 1); then
		echo "Debian's $origin-backports has no Linux $series." >&2
		exit 1
	fi
	release=${release#linux-headers-}
	version=$(field "linux-headers-$release" Version)
	compiler=$(field "linux-headers-$release" Depends | grep -oE 'gcc-[0-9]+')

	apt-get "${apt[@]}" -qq download "linux-source-$series=$version" \
		linux-{base,binary-unsigned,modules,headers}-"$release=$version" \
		"linux-headers-${release%-amd64}-common=$version"
	apt-get "${apt[@]}" -qq -o Dir::Cache::Archives="$PWD" --download-only install \
		"linux-kbuild-${release%-amd64}=$version" "$compiler-x86-64-linux-gnu"
}

if ! command -v apt-get >/dev/null; then
	echo "The guests run Debian's Linux $series, and fetching it needs apt-get." >&2
	exit 1
fi

rm -rf "$dir"
mkdir -p "$dir/debs" "$dir/source"
cd "$dir/debs"
if [ -n "$origin" ]; then
	download_backport
elif ! download; then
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

ln -s "$(find root -type f -name 'vmlinuz*' -print -quit)" vmlinuz
ln -s "root/usr/src/linux-headers-$release" headers
ln -s "$(find root -type d -path "*/lib/modules/$release")" modules
# The packaged Makefile names its other half by the path it has when installed.
sed -i "s|/usr/src/|$dir/root/usr/src/|" headers/Makefile
[ -z "$origin" ] || "$scripts/relocate-tools.sh" root
echo "$release" >release
