# SPDX-License-Identifier: GPL-2.0
#
# What a guest needs lies in $(BUILD)/guest: the agent, and a directory for each engine.

PACKAGES += qemu-system-x86 kmod cpio iproute2
ROCELAB_SOURCES += $(wildcard tools/guest/*.c)

GUEST := $(BUILD)/guest
AGENT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tools/guest/agent/*.c) \
					      tools/guest/frame.c)
-include $(AGENT_OBJECTS:.o=.d)

$(GUEST)/agent: $(AGENT_OBJECTS)
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs glib-2.0)

$(GUEST)/vm/init: $(BUILD)/obj/tools/guest/vm/init.o
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -static -s -o $@ $^

$(GUEST)/vm/stamp: $(BUILD)/modules/vm/stamp tools/guest/index-modules.sh
	$(call say,DEPMOD,vm)
	$(Q)tools/guest/index-modules.sh $(@D) $(file <$(DEBIAN_KERNEL)/release) \
		$(DEBIAN_KERNEL)/modules $(<D)
	$(Q)ln -sf $(DEBIAN_KERNEL)/vmlinuz $(@D)/kernel
	$(Q)touch $@

STALE_INT3 := $(BUILD)/modules/stale_int3/stale_int3

$(STALE_INT3).ko: tools/guest/vm/stale_int3.c $(DEBIAN_KERNEL)/release
	$(call say,MODULES,$(@F))
	$(Q)mkdir -p $(@D) && ln -srf $< $(@D)
	$(Q)printf 'obj-m := stale_int3.o\nccflags-y := -Werror\n' >$(@D)/Kbuild
	+$(Q)$(MAKE) $(KBUILD_vm) M=$(abspath $(@D)) modules
	$(Q)touch $@

$(BUILD)/lint/tools/guest/vm/stale_int3.c.tidy: $(STALE_INT3).ko | $(BUILD)/test-packages.stamp
	$(Q)tests/lint/kernel.sh sparse $(DEBIAN_KERNEL)/headers $(STALE_INT3).c
	$(Q)tests/lint/kernel.sh tidy $(DEBIAN_KERNEL)/headers $(STALE_INT3).c
	$(passed)

$(GUEST)/vm/initramfs: tools/guest/vm/initramfs.sh $(GUEST)/vm/init $(STALE_INT3).ko \
		       | $(GUEST)/vm/stamp
	$(call say,CPIO,$@)
	$(Q)$< $(@D)/init $(STALE_INT3).ko $(@D) $(file <$(DEBIAN_KERNEL)/release) >$@

TARGETS += $(GUEST)/agent $(GUEST)/vm/stamp $(GUEST)/vm/initramfs

# A link to the cached kernel, which is also the tree that its modules are built against.
SIM_KERNEL := $(abspath $(BUILD))/sim-kernel
SIM_INPUTS := build-kernel.sh config* kernel kernel/* patches patches/*
PACKAGES += flex bison bc libibverbs-dev

$(SIM_KERNEL).stamp: $(wildcard $(SIM_INPUTS:%=tools/guest/sim/%)) $(DEBIAN_KERNEL)/release
	+$(Q)dir=$$(tools/guest/sim/build-kernel.sh $(KERNELS) $(SIM_VARIANT)) && \
		ln -sfn "$$dir" $(SIM_KERNEL)
	$(Q)touch $@

# $(call sim_variant,NAME) is a make whose sim kernel is that variant, under $(BUILD)/NAME.
sim_variant = $(MAKE) BUILD=$(BUILD)/$1 KERNELS=$(KERNELS) SIM_VARIANT=$1

$(eval $(call modules,sim,$(SIM_KERNEL),$(SIM_KERNEL).stamp,ARCH=um))

$(GUEST)/sim/stamp: $(BUILD)/modules/sim/stamp tools/guest/index-modules.sh
	$(call say,DEPMOD,sim)
	$(Q)tools/guest/index-modules.sh $(@D) \
		$(file <$(SIM_KERNEL)/include/config/kernel.release) $(SIM_KERNEL) $(<D)
	$(Q)ln -sf $(SIM_KERNEL)/linux $(@D)/kernel
	$(Q)touch $@

$(GUEST)/sim/poll-hint.so: tools/guest/sim/poll-hint.c tools/guest/sim/kernel/hooks.h \
			   | $(BUILD)/packages.stamp
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(USER_CFLAGS) $(LDFLAGS) -shared -fPIC -Wl,-z,noseparate-code -o $@ $<

TARGETS += $(GUEST)/sim/stamp $(GUEST)/sim/poll-hint.so

# These are kernel code, for the flags of that tree.
$(BUILD)/lint/tools/guest/sim/kernel/%.c.tidy: tools/guest/sim/kernel/%.c $(SIM_KERNEL).stamp \
					       | $(BUILD)/test-packages.stamp
	$(Q)tests/lint/kernel.sh tidy $(SIM_KERNEL) $(SIM_KERNEL)/arch/um/sim/$*.c
	$(passed)

$(BUILD)/lint/tools/guest/sim/kernel/host_user.c.tidy: tools/guest/sim/kernel/host_user.c \
		$(SIM_KERNEL).stamp | $(BUILD)/test-packages.stamp
	$(Q)clang-tidy --quiet $< -- -w -D_GNU_SOURCE -D__UM_HOST__ -include user.h \
		$(patsubst %,-isystem $(SIM_KERNEL)/arch/%/shared,um/include x86/um) \
		-isystem $(SIM_KERNEL)/arch/um/include/shared/skas -idirafter $(SIM_KERNEL)/include
	$(passed)

include tools/guest/debug/build.mk tests/guest/build.mk
