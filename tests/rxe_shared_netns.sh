#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guests boot with RDMA devices exclusive to a namespace. Distributions share them.

exec "${ROCELAB:-build/rocelab}" guest --engine sim --timeout 110 \
	--kernel-arg ib_core.netns_mode=1 -- \
	bash -c 'rdma system | grep -qw shared && exec bash selftests/rxe_netns.sh'
