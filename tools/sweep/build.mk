# SPDX-License-Identifier: GPL-2.0

ROCELAB_SOURCES += $(wildcard tools/sweep/*.c)
