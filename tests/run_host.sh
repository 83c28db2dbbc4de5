#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 400
#
# The host engine is only ever tried in a guest. ROUNDS=20 takes it down under load more often.

export ROCELAB=${ROCELAB:-build/rocelab}
exec "$ROCELAB" guest --engine sim --timeout 380 --kernel-arg ib_core.netns_mode=1 -- \
	bash tests/lib/host_engine.sh
