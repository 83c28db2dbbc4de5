#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# unpack.sh PACKAGE DIRECTORY: put a Debian package's /usr there. For a package that would
# start a service if it were installed.

set -euo pipefail

as_root=$(realpath "$(dirname "$0")/../../scripts/as-root.sh")

mkdir -p "$2"
cd "$2"
rm -f ./*.deb
if ! apt-get -qq download "$1" 2>/dev/null; then
	"$as_root" apt-get -qq update
	apt-get -qq download "$1"
fi
dpkg-deb --fsys-tarfile ./*.deb | tar -xm ./usr
rm ./*.deb
