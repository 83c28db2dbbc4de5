# SPDX-License-Identifier: GPL-2.0
#
# $(DEBUG_BUILD)/rocelab is a copy of rocelab whose vm engine boots the SMP debug kernel.

DEBUG_BUILD := $(BUILD)/debug-smp
DEBUG_KERNEL := $(abspath $(KERNELS))/debug
DEBUG_PACKAGES := libelf-dev
DEBUG_COPIES := rocelab guest/agent tc/q_lossless.so

.PHONY: debug-build
debug-build: $(DEBUG_COPIES:%=$(BUILD)/%) $(DEBIAN_KERNEL)/release
	$(Q)scripts/install-packages.sh $(DEBUG_PACKAGES)
	+$(Q)tools/guest/debug/build-kernel.sh $(DEBIAN_KERNEL) $(DEBUG_KERNEL)
	+$(Q)$(MAKE) BUILD=$(DEBUG_BUILD) KERNELS=$(KERNELS) DEBIAN_KERNEL=$(DEBUG_KERNEL) \
		$(DEBUG_BUILD)/guest/vm/initramfs
	$(Q)cd $(BUILD) && cp --update --parents $(DEBUG_COPIES) $(abspath $(DEBUG_BUILD))
