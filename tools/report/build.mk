# SPDX-License-Identifier: GPL-2.0

PACKAGES += graphviz gnuplot-nox
TEST_PACKAGES += chromium-headless-shell
ROCELAB_SOURCES += $(wildcard tools/report/*.c)
