# SPDX-License-Identifier: GPL-2.0

PACKAGES += libjansson-dev
ROCELAB_LIBS += jansson
ROCELAB_SOURCES += $(wildcard tools/run/*.c)
