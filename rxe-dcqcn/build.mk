# SPDX-License-Identifier: GPL-2.0

RXE_UPSTREAM := $(DEBIAN_KERNEL)/source/drivers/infiniband/sw/rxe
# A series' own patches bring its rxe to where the shared ones apply.
RXE_OWN_PATCHES := $(sort $(wildcard rxe-dcqcn/patches/$(KERNEL_SERIES)/*.patch))
RXE_SHARED_PATCHES := $(sort $(wildcard rxe-dcqcn/patches/*.patch))
RXE_PATCHES := $(RXE_OWN_PATCHES) $(RXE_SHARED_PATCHES)

# $(call patch_rxe,DIRECTORY,PATCHES). A stable update that touches our context must fail here.
define patch_rxe
$(Q)rm -rf $1 && mkdir -p $1 && cp --no-preserve=mode $(RXE_UPSTREAM)/* $1
$(Q)cat $2 | patch --silent --force --fuzz=0 --no-backup-if-mismatch -p5 -d $1
endef

# Unchanged files keep their times, so that they are not compiled again.
$(RXE_PATCHED)/stamp: $(RXE_PATCHES) $(sort $(dir $(RXE_PATCHES))) $(DEBIAN_KERNEL)/release
	$(call say,PATCH,rxe)
	$(call patch_rxe,$(@D).new,$(RXE_PATCHES))
	$(Q)mkdir -p $(@D) && for f in $(@D).new/*; do \
		cmp -s $$f $(@D)/$${f##*/} || cp $$f $(@D); done && rm -r $(@D).new
	$(Q)touch $@

# What benchmarks compare with: stock rxe with only namespaces and a small GID table, for engine %.
$(BUILD)/baseline/%/rdma_rxe.ko: $(firstword $(RXE_OWN_PATCHES)) $(firstword $(RXE_SHARED_PATCHES)) \
				 | $(BUILD)/modules/%/stamp
	$(call say,BASELINE,$*)
	$(call patch_rxe,$(@D),$^)
	+$(Q)$(MAKE) $(KBUILD_$*) M=$(abspath $(@D)) CONFIG_RDMA_RXE=m modules

PACKAGES += libibverbs-dev ibverbs-providers
TEST_PACKAGES += mount util-linux ibverbs-utils rdmacm-utils perftest python3-scapy tshark
UNIT_SOURCES += $(addprefix rxe-dcqcn/,rxe_cc_param.c rxe_dcqcn_profile.c rxe_dcqcn_rp.c)
UNIT_SOURCES += $(addprefix rxe-dcqcn/,rxe_nscc.c rxe_sr_board.c rxe_sr_order.c)

RXE_FLOWS_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard selftests/rxe_flows/*.c))

$(BUILD)/selftests/rxe_flows: $(RXE_FLOWS_OBJECTS)
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ -libverbs

RXE_CHECKERS := $(addprefix $(BUILD)/selftests/,rxe_mixed rxe_states)

$(RXE_CHECKERS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/selftests/rxe_flows/connect.o
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ -libverbs

TEST_TARGETS += $(RXE_CHECKERS)

-include $(RXE_CHECKERS:$(BUILD)/%=$(BUILD)/obj/%.d) $(RXE_FLOWS_OBJECTS:.o=.d)

$(BUILD)/selftests/rxe_goodput: $(BUILD)/obj/selftests/rxe_goodput.o
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^

TARGETS += $(BUILD)/selftests/rxe_flows $(BUILD)/selftests/rxe_goodput
BENCH_TARGETS += $(BUILD)/baseline/vm/rdma_rxe.ko $(BUILD)/baseline/sim/rdma_rxe.ko
