#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Run a command as root, through sudo if need be.

[ "$(id -u)" = 0 ] && exec "$@"
exec sudo "$@"
