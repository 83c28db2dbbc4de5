# SPDX-License-Identifier: GPL-2.0
#
# make test-newest              the vm selftests on the newest kernel in Debian's backports
# make test-newest SERIES=7.3   on this series from there

BACKPORTS_OF := trixie

# $(call on_series,X.Y) is a make for that kernel, under $(BUILD)/linux-X.Y. It has no sim engine.
on_series = $(MAKE) BUILD=$(BUILD)/linux-$1 KERNELS=$(KERNELS) KERNEL_SERIES=$1

ifneq ($(KERNEL_SERIES),$(DEFAULT_SERIES))
PACKAGES += patchelf
DEBIAN_KERNEL := $(DEBIAN_KERNEL)-$(KERNEL_SERIES)
KERNEL_ORIGIN := $(BACKPORTS_OF)
endif

.PHONY: test-newest test-vm
test-newest:
	+$(Q)series=$(or $(SERIES),$$(scripts/newest-series.sh $(BACKPORTS_OF) $(BUILD)/apt)) && \
		$(call on_series,$$series) test-vm

# TESTS may name any selftest.
.SECONDEXPANSION:
test-vm: $$(filter-out $$(GUEST)/sim/%,$$(TARGETS)) $(BUILD)/test-packages.stamp \
	 $$(filter $(BUILD)/selftests/%,$$(TEST_TARGETS))
	$(call say,TEST,Linux $(file <$(DEBIAN_KERNEL)/release))
	$(Q)$(RUNNER) --build $(BUILD) $(if $(TESTS),--engine vm,--only :vm) \
		$(wildcard selftests/*.sh)
