#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Install those of the named Debian packages that are missing.

set -eu

as_root=$(dirname "$0")/as-root.sh

if ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian. The build needs the equivalents of: $*" >&2
	exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(echo "$installed"))
[ ${#missing[@]} = 0 ] && exit 0

echo "  INSTALL  ${missing[*]}"
if ! "$as_root" apt-get -qq update ||
   ! "$as_root" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
		install --no-install-recommends "${missing[@]}" >/dev/null; then
	echo "Install these packages, then run make again: ${missing[*]}" >&2
	exit 1
fi
