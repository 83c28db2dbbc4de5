# SPDX-License-Identifier: GPL-2.0

TEST_PACKAGES += perl procps
TEST_TARGETS += $(BUILD)/unpacked/parallel.stamp
ROCELAB_SOURCES += $(wildcard tools/sweep/*.c)
