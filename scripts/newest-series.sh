#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print the newest kernel series, as X.Y, in a Debian release and its backports.
#
# Usage: newest-series.sh RELEASE DIR, where DIR takes apt's state

set -euo pipefail

"$(dirname "$0")/private-apt.sh" "$1" "$2"
apt-cache -c "$2/apt.conf" pkgnames linux-source- | grep -oE '[0-9]+\.[0-9]+$' | sort -V | tail -n 1
