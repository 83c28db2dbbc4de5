// SPDX-License-Identifier: GPL-2.0
/*
 * Keep an emulated guest alive while its kernel patches itself.
 *
 * To flip a static key, Linux puts an int3 on the instruction, writes the rest, and then replaces
 * the int3. QEMU drops its translation of that code just before each write, so a second CPU that
 * translates it at that moment keeps the int3 for good. The trap then finds no patch in progress,
 * and the kernel dies. Here it has QEMU translate the instruction again, and runs it.
 *
 * Real CPUs never trap on an int3 that has gone, so under KVM this does nothing.
 */

#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/notifier.h>
#include <asm/special_insns.h>
#include <asm/text-patching.h>

#define MAX_DOUBTS 10000

static unsigned int repairs;
module_param(repairs, uint, 0444);
MODULE_PARM_DESC(repairs, "How many stale translations have been dropped");

/*
 * Any write drops the translation. This one is atomic and changes nothing, as the other CPU may
 * be patching the same byte. write_cr0() would refuse to lift the protection of the kernel's text.
 */
static void touch_text(const u8 *byte)
{
	unsigned long cr0 = native_read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, (%0); mov %2, %%cr0"
		     : : "r" (byte), "r" (cr0 & ~X86_CR0_WP), "r" (cr0) : "cc", "memory");
}

static int retry_stale_int3(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	static unsigned int doubts;
	const u8 *opcode;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;

	/* One that is still there may belong to a patch begun since the trap. A true one stays. */
	opcode = (const u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*opcode) == INT3_INSN_OPCODE && ++doubts > MAX_DOUBTS)
		return NOTIFY_DONE;

	touch_text(opcode);
	regs->ip -= INT3_INSN_SIZE;
	repairs++;
	return NOTIFY_STOP;
}

static struct notifier_block stale_int3_notifier = { .notifier_call = retry_stale_int3 };

static int __init stale_int3_init(void)
{
	return register_die_notifier(&stale_int3_notifier);
}
module_init(stale_int3_init);

MODULE_DESCRIPTION("Survive QEMU's stale translations of patched code");
MODULE_LICENSE("GPL");
