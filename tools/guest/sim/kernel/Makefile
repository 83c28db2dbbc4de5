# SPDX-License-Identifier: GPL-2.0
#
# This directory becomes arch/um/sim. The patches call into it.

obj-y := channel.o completion.o decoder.o host_user.o huge.o
obj-y += poll.o probe.o sleep.o spin.o stuck.o

ccflags-y := -Werror -I$(obj)

quiet_cmd_opcodes = GEN     $@
      cmd_opcodes = $(AWK) -f $^ >$@

$(obj)/decoder.o: $(obj)/inat-tables.c
$(obj)/inat-tables.c: arch/x86/tools/gen-insn-attr-x86.awk arch/x86/lib/x86-opcode-map.txt
	$(call cmd,opcodes)

include $(srctree)/arch/um/scripts/Makefile.rules
