# SPDX-License-Identifier: GPL-2.0
#
# Each directory's build.mk adds its sources, and the pkg-config names of its libraries.

# The pure part of the qdisc, so that the tools reach the same values as the kernel.
ROCELAB_SOURCES := net/settings.c
ROCELAB_LIBS :=
include $(wildcard tools/*/build.mk)

ROCELAB_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(ROCELAB_SOURCES)))
LIB_CFLAGS = $(if $(ROCELAB_LIBS),$(patsubst -I%,-isystem %,\
	     $(shell pkg-config --cflags $(sort $(ROCELAB_LIBS)))))
LIB_LDLIBS = $(if $(ROCELAB_LIBS),$(shell pkg-config --libs $(sort $(ROCELAB_LIBS)))) -lm

$(BUILD)/obj/%.o: %.c | $(BUILD)/packages.stamp
	$(call say,CC,$<)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(USER_CFLAGS) $(LIB_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/rocelab: $(ROCELAB_OBJECTS)
	$(call say,LD,$@)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ $(LIB_LDLIBS)

-include $(ROCELAB_OBJECTS:.o=.d)
TARGETS += $(BUILD)/rocelab
