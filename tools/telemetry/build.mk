# SPDX-License-Identifier: GPL-2.0

PACKAGES += libevent-dev libjansson-dev
ROCELAB_LIBS += libevent_core libevent_extra jansson
ROCELAB_SOURCES += $(wildcard tools/telemetry/*.c)

# Unpacked and not installed, as the package would start a server.
$(BUILD)/prometheus/usr/bin/prometheus: | $(BUILD)/test-packages.stamp
	$(call say,FETCH,Prometheus)
	$(Q)tools/telemetry/fetch-prometheus.sh $(BUILD)/prometheus

TEST_PACKAGES += tshark
TEST_TARGETS += $(BUILD)/prometheus/usr/bin/prometheus
