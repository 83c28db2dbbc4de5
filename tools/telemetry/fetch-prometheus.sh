#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-prometheus.sh DIRECTORY: unpack Debian's prometheus and promtool there, for the tests.

set -euo pipefail

as_root=$(realpath "$(dirname "$0")/../../scripts/as-root.sh")

mkdir -p "$1"
cd "$1"
rm -f ./*.deb
if ! apt-get -qq download prometheus 2>/dev/null; then
	"$as_root" apt-get -qq update
	apt-get -qq download prometheus
fi
dpkg-deb --fsys-tarfile ./*.deb | tar -xm ./usr/bin
rm ./*.deb
