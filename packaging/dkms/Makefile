# SPDX-License-Identifier: GPL-2.0
#
# Builds the modules from the installed source: make [KERNEL=HEADERS]

KERNEL ?= /lib/modules/$(shell uname -r)/build
RELEASE_HEADER := $(KERNEL)/include/generated/utsrelease.h

ifeq ($(wildcard $(RELEASE_HEADER)),)
$(error $(KERNEL) holds no kernel headers)
endif

SERIES := $(shell sed -E 's/.*"([0-9]+\.[0-9]+).*/\1/' $(RELEASE_HEADER))

ifeq ($(wildcard rxe/$(SERIES)),)
$(error Linux $(SERIES) is not supported: this source is for $(notdir $(wildcard rxe/*)))
endif

# A newer compiler's warning must not cost a user the modules. DKMS strips debug information.
.PHONY: modules
modules:
	cp -p rxe/$(SERIES)/* rxe-dcqcn
	$(MAKE) -C $(KERNEL) M=$(CURDIR) CFLAGS_MODULE='-Wno-error -g0' \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
