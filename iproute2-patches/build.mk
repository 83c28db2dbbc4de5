# SPDX-License-Identifier: GPL-2.0

PACKAGES += iproute2

TC_SOURCES := $(wildcard iproute2-patches/q_lossless*.c)
TC_HEADERS := iproute2-patches/q_lossless.h net/include/uapi/linux/pkt_sched_lossless.h
TC_CFLAGS := -Iiproute2-patches/include -Wno-missing-field-initializers

# With lazy binding, a helper that this tc lacks would kill it halfway through a command.
$(BUILD)/tc/q_lossless.so: $(TC_SOURCES) $(TC_HEADERS) $(wildcard iproute2-patches/include/*) \
			   | $(BUILD)/packages.stamp
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(USER_CFLAGS) $(TC_CFLAGS) $(LDFLAGS) -fPIC -shared -Wl,-z,now -o $@ \
		$(TC_SOURCES) -lm

$(BUILD)/iproute2-lossless.patch: iproute2-patches/make-patch.sh $(TC_SOURCES) $(TC_HEADERS) \
				  iproute2-patches/tc-lossless.8
	$(call say,PATCH,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$^ >$@

.PHONY: iproute2-patch
iproute2-patch: $(BUILD)/iproute2-lossless.patch

$(BUILD)/lint/iproute2-patches/%: LINT_CFLAGS = $(TC_CFLAGS)
TARGETS += $(BUILD)/tc/q_lossless.so
