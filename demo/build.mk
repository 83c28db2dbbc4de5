# SPDX-License-Identifier: GPL-2.0

PACKAGES += iproute2 jq mount perftest procps util-linux

demo: all
	$(Q)$(BUILD)/rocelab guest --engine vm --timeout 600 -- demo/incast.sh
