# SPDX-License-Identifier: GPL-2.0

TEST_PACKAGES += iproute2 jq procps
