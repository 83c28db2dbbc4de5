# SPDX-License-Identifier: GPL-2.0
#
# make         build everything under build/, installing missing Debian packages
# make demo    show an incast three ways in a guest
# make test    run the linters and every test
# make bench   measure against the stock kernel's equivalents
# make install, make uninstall, make deb: see Documentation/install.md
#
# Each directory's build.mk adds to the lists below.

MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

BUILD := build
# Unpacked and built kernels. Checkouts can share them.
KERNELS ?= $(BUILD)/kernels
DEFAULT_SERIES := 6.12
KERNEL_SERIES := $(DEFAULT_SERIES)
DEBIAN_KERNEL := $(abspath $(KERNELS))/debian

PACKAGES := gcc libc6-dev pkg-config patch xz-utils
TEST_PACKAGES := sparse clang-tidy shellcheck
TARGETS :=
TEST_TARGETS :=

CC := gcc
CFLAGS ?= -O2 -g
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Wshadow \
	      -Wmissing-prototypes -Werror -Itools -Itools/include -Inet -Inet/include/uapi \
	      $(CFLAGS)

Q := $(if $(V),,@)
say = @printf '  %-8s %s\n' '$1' '$2'

FRAGMENTS := compat/series.mk scripts/newest.mk scripts/modules.mk $(wildcard */build.mk)
include $(FRAGMENTS)

.PHONY: all demo test lint bench clean
all: $(TARGETS)

$(BUILD)/packages.stamp: $(MAKEFILE_LIST)
	$(Q)scripts/install-packages.sh $(sort $(PACKAGES))
	$(Q)mkdir -p $(@D) && touch $@

$(BUILD)/test-packages.stamp: $(BUILD)/packages.stamp
	$(Q)scripts/install-packages.sh $(sort $(TEST_PACKAGES))
	$(Q)touch $@

$(DEBIAN_KERNEL)/release: | $(BUILD)/packages.stamp
	$(call say,FETCH,Linux $(KERNEL_SERIES))
	$(Q)scripts/fetch-kernel.sh $(KERNEL_SERIES) $(@D) $(KERNEL_ORIGIN)

clean:
	rm -rf $(filter-out $(BUILD)/kernels,$(wildcard $(BUILD)/*))
