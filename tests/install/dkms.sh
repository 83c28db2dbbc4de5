#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 7200
# turn: alone
#
# The packages are only ever installed in a guest. So is DKMS, which hooks into kernel upgrades.

source "$(dirname "$0")/../lib/installed.sh"

quietly env -C "$scratch" apt-get -o "APT::Sandbox::User=$(id -un)" download dkms ||
	bail_out "cannot download dkms"
"$build/rocelab" guest --engine vm --timeout 7100 --memory 4G --kernel-arg ib_core.netns_mode=1 -- \
	bash tests/lib/dkms_guest.sh "${KERNELS:?}/debian" "$scratch"/dkms_*.deb
