# SPDX-License-Identifier: GPL-2.0

PACKAGES += libmnl-dev libjansson-dev libibverbs-dev
ROCELAB_LIBS += libmnl jansson libibverbs
ROCELAB_SOURCES += $(wildcard tools/fabric/*.c)
