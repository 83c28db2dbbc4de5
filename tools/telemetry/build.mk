# SPDX-License-Identifier: GPL-2.0

PACKAGES += libevent-dev libjansson-dev
ROCELAB_LIBS += libevent_core libevent_extra jansson
ROCELAB_SOURCES += $(wildcard tools/telemetry/*.c)

$(BUILD)/unpacked/%.stamp: | $(BUILD)/test-packages.stamp
	$(call say,FETCH,$*)
	$(Q)tests/lib/unpack.sh $* $(@D)/$* && touch $@

TEST_PACKAGES += tshark
TEST_TARGETS += $(BUILD)/unpacked/prometheus.stamp
