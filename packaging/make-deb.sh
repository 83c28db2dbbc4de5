#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Leave Debian packages of a built tree in $BUILD. The environment is install.sh's.

set -euo pipefail
umask 022

export TREE=$PWD
work=${BUILD:?}/deb
date=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

rm -rf "$work" "$BUILD"/rocelab*.{deb,buildinfo,changes}
mkdir -p "$work"
cp -r packaging/debian "$work"
cat >"$work/debian/changelog" <<END
rocelab (${VERSION:?}) unstable; urgency=medium

  * See CHANGELOG.md in the rocelab package.

 -- $(sed -n 's/^Maintainer: //p' packaging/debian/control)  $(date -R -u -d "@$date")
END

cd "$work"
if ! env -u MAKEFLAGS -u MAKELEVEL -u TCDIR -u DKMSDIR \
	dpkg-buildpackage --build=binary --no-sign --no-pre-clean >log 2>&1; then
	cat log >&2
	exit 1
fi
