#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 400
# turn: alone
#
# The host engine in real time, which is only ever tried in a guest.

export ROCELAB=${ROCELAB:-build/rocelab}
exec "$ROCELAB" guest --engine vm --timeout 380 --kernel-arg ib_core.netns_mode=1 -- \
	bash tests/lib/host_engine.sh
