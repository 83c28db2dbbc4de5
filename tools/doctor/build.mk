# SPDX-License-Identifier: GPL-2.0

ROCELAB_SOURCES += $(wildcard tools/doctor/*.c)

DOCTOR_CFLAGS = -DDKMS_SERIES='"$(DKMS_SERIES)"'
$(BUILD)/obj/tools/doctor/host.o: USER_CFLAGS += $(DOCTOR_CFLAGS)
$(BUILD)/obj/tools/doctor/host.o: Makefile packaging/build.mk
$(BUILD)/lint/tools/doctor/%: LINT_CFLAGS = $(DOCTOR_CFLAGS)
