# SPDX-License-Identifier: GPL-2.0

TEST_PACKAGES += iproute2 jq procps
TEST_PACKAGES += ethtool tshark

TRAFFIC_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard selftests/traffic/*.c))

$(BUILD)/selftests/lossless_traffic: $(TRAFFIC_OBJECTS)
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^

-include $(TRAFFIC_OBJECTS:.o=.d)
TARGETS += $(BUILD)/selftests/lossless_traffic
