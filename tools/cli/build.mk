# SPDX-License-Identifier: GPL-2.0

PACKAGES += libglib2.0-dev
ROCELAB_LIBS += glib-2.0
ROCELAB_SOURCES += $(wildcard tools/cli/*.c)
