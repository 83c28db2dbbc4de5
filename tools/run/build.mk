# SPDX-License-Identifier: GPL-2.0

PACKAGES += libjansson-dev
TEST_PACKAGES += python3 perftest ibverbs-utils iproute2 kmod
ROCELAB_LIBS += jansson
ROCELAB_SOURCES += $(wildcard tools/run/*.c)

# make fidelity [EXPERIMENTS='victim ns3']: the figures of Documentation/fidelity.md
.PHONY: fidelity
fidelity: all $(BUILD)/test-packages.stamp
	$(Q)PYTHONPATH=tests /usr/bin/python3 -B -u bench/fidelity.py $(EXPERIMENTS)
