# SPDX-License-Identifier: GPL-2.0
#
# Kbuild writes beside the source, so each kernel gets a tree of links to it.

PACKAGES += libelf1

MODULE_SOURCES := Kbuild $(wildcard compat/*) \
		  $(shell find $(wildcard net rxe-dcqcn) -type f \( -name '*.[chS]' -o -name Kbuild \))
# The distribution's rxe with our patches applied, made by rxe-dcqcn/build.mk.
RXE_PATCHED := $(BUILD)/rxe
RXE_STAMP := $(if $(wildcard rxe-dcqcn/build.mk),$(RXE_PATCHED)/stamp)

# $(call modules,ENGINE,KERNEL BUILD TREE,STAMP OF THAT TREE[,MAKE ARGUMENTS])
# builds $(BUILD)/modules/ENGINE/{net/sch_lossless,rxe-dcqcn/rdma_rxe}.ko.
define modules
KBUILD_$1 = -s -C $2 M=$$(abspath $(BUILD)/modules/$1) CONFIG_DEBUG_INFO_BTF_MODULES= $4

$(BUILD)/modules/$1/stamp: $(MODULE_SOURCES) $(RXE_STAMP) $3
	$$(call say,MODULES,$1)
	$(Q)mkdir -p $$(addprefix $$(@D)/,$(sort $(dir $(MODULE_SOURCES))))
	$(Q)find $$(@D) -type l -delete
	$(Q)for f in $(MODULE_SOURCES); do ln -sr $$$$f $$(@D)/$$$$f; done
	$(if $(RXE_STAMP),$(Q)ln -sr $(RXE_PATCHED)/*.[ch] $$(@D)/rxe-dcqcn)
	+$(Q)$$(MAKE) $$(KBUILD_$1) modules
	$(Q)touch $$@
endef

$(eval $(call modules,vm,$(DEBIAN_KERNEL)/headers,$(DEBIAN_KERNEL)/release))
TARGETS += $(BUILD)/modules/vm/stamp
