# SPDX-License-Identifier: GPL-2.0
#
# $(DEBUG_BUILD)/rocelab is a copy of rocelab whose engines boot the debug kernels.

DEBUG_BUILD := $(BUILD)/debug
DEBUG_KERNEL := $(abspath $(KERNELS))/debug
DEBUG_PACKAGES := libelf-dev
DEBUG_COPIES := rocelab guest/agent guest/sim/poll-hint.so tc/q_lossless.so

.PHONY: debug-copies debug-sim debug-vm
debug-copies: $(DEBUG_COPIES:%=$(BUILD)/%) $(DEBIAN_KERNEL)/release
	$(Q)mkdir -p $(DEBUG_BUILD)
	$(Q)cd $(BUILD) && cp --update --parents $(DEBUG_COPIES) $(abspath $(DEBUG_BUILD))

debug-sim: debug-copies
	+$(Q)$(call sim_variant,debug) $(DEBUG_BUILD)/guest/sim/stamp

debug-vm: debug-copies
	$(Q)scripts/install-packages.sh $(DEBUG_PACKAGES)
	+$(Q)tools/guest/debug/build-kernel.sh $(DEBIAN_KERNEL) $(DEBUG_KERNEL)
	+$(Q)$(MAKE) BUILD=$(DEBUG_BUILD) KERNELS=$(KERNELS) DEBIAN_KERNEL=$(DEBUG_KERNEL) \
		$(DEBUG_BUILD)/guest/vm/initramfs
