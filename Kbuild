# SPDX-License-Identifier: GPL-2.0

KERNEL_SERIES := $(VERSION).$(PATCHLEVEL)
include $(src)/compat/series.mk

subdir-ccflags-y := -Werror -I$(src)/net/include -I$(src)/net/include/uapi
subdir-ccflags-y += -include $(src)/compat/compat.h
obj-m := $(patsubst $(src)/%Kbuild,%,$(wildcard $(src)/*/Kbuild))
