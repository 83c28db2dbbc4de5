# SPDX-License-Identifier: GPL-2.0

subdir-ccflags-y := -Werror -I$(src)/net/include -I$(src)/net/include/uapi
obj-m := $(patsubst $(src)/%Kbuild,%,$(wildcard $(src)/*/Kbuild))
