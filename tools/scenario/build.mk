# SPDX-License-Identifier: GPL-2.0

PACKAGES += libyaml-dev libjansson-dev
ROCELAB_LIBS += yaml-0.1 jansson
ROCELAB_SOURCES += $(wildcard tools/scenario/*.c) net/settings.c

# The built-in scenarios are compiled in, so that rocelab finds them wherever it is installed.
BUILTIN_SCENARIOS := $(sort $(wildcard tools/scenarios/*.yaml))
ROCELAB_SOURCES += $(BUILD)/builtin_scenarios.c

$(BUILD)/builtin_scenarios.c: tools/scenario/embed.sh tools/scenarios $(BUILTIN_SCENARIOS)
	$(call say,GEN,$@)
	$(Q)mkdir -p $(@D) && $< $(BUILTIN_SCENARIOS) > $@
