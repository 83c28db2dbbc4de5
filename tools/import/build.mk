# SPDX-License-Identifier: GPL-2.0

PACKAGES += libgraphviz-dev libjansson-dev
ROCELAB_LIBS += libcgraph jansson
ROCELAB_SOURCES += $(wildcard tools/import/*.c)
