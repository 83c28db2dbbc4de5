# SPDX-License-Identifier: GPL-2.0

ROCELAB_SOURCES += $(wildcard tools/doctor/*.c)

DOCTOR_CFLAGS = -DSUPPORTED_SERIES='"$(SUPPORTED_SERIES)"'
$(BUILD)/obj/tools/doctor/host.o: USER_CFLAGS += $(DOCTOR_CFLAGS)
$(BUILD)/obj/tools/doctor/host.o: compat/series.mk
$(BUILD)/lint/tools/doctor/%: LINT_CFLAGS = $(DOCTOR_CFLAGS)
