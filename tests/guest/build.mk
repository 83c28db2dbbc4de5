# SPDX-License-Identifier: GPL-2.0

TEST_PACKAGES += perftest ibverbs-utils ibverbs-providers procps util-linux
TEST_TARGETS += $(BUILD)/tests/guest/kept $(BUILD)/tests/guest/spin

$(BUILD)/tests/guest/kept: $(patsubst %.c,$(BUILD)/obj/%.o,\
			     $(filter-out %/command.c,$(wildcard tools/guest/*.c)))

$(BUILD)/tests/guest/%: $(BUILD)/obj/tests/guest/%.o
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs glib-2.0)

.SECONDARY: $(BUILD)/obj/tests/guest/kept.o $(BUILD)/obj/tests/guest/spin.o
-include $(wildcard $(BUILD)/obj/tests/guest/*.d)
