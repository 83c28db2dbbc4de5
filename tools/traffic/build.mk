# SPDX-License-Identifier: GPL-2.0

PACKAGES += libibverbs-dev ibverbs-providers
ROCELAB_LIBS += libibverbs
ROCELAB_SOURCES += $(wildcard tools/traffic/*.c)
