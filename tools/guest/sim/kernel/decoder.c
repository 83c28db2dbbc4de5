// SPDX-License-Identifier: GPL-2.0
/* Finding the memory operand of a user instruction. */

#include <linux/mm.h>
#include <linux/sched.h>

/* User-Mode Linux does not build the kernel's x86 decoder. */
#include "../../x86/lib/inat.c"
#include "../../x86/lib/insn.c"

#include "sim.h"

#define PREFIX_FS	0x64
#define OPCODE_LEA	0x8d
#define OPCODE_INT3	0xcc
#define NO_INDEX	4
#define NO_BASE		5

const void *peek(unsigned long address)
{
	pte_t *pte = address < TASK_SIZE ? virt_to_pte(current->mm, address) : NULL;

	if (!pte || !pte_present(*pte))
		return NULL;
	return page_address(pte_page(*pte)) + offset_in_page(address);
}

size_t peek_bytes(void *to, unsigned long address, size_t size)
{
	size_t done = 0;

	while (done < size) {
		size_t part = min(size - done, PAGE_SIZE - offset_in_page(address + done));
		const void *from = peek(address + done);

		if (!from)
			break;
		memcpy(to + done, from, part);
		done += part;
	}
	return done;
}

static unsigned long register_value(const unsigned long *gp, int low_bits, bool extended)
{
	static const u8 slots[] = {
		HOST_AX, HOST_CX, HOST_DX, HOST_BX, HOST_SP, HOST_BP, HOST_SI, HOST_DI,
		HOST_R8, HOST_R9, HOST_R10, HOST_R11, HOST_R12, HOST_R13, HOST_R14, HOST_R15,
	};

	return gp[slots[low_bits + 8 * extended]];
}

static unsigned long effective_address(struct insn *insn, const unsigned long *gp)
{
	u8 modrm = insn->modrm.value, sib = insn->sib.value, rex = insn->rex_prefix.value;
	unsigned long address = insn->displacement.value;
	insn_byte_t prefix;
	int i;

	/* A three-byte VEX prefix holds the same bits, inverted. */
	if (insn->vex_prefix.nbytes == 3)
		rex = (u8)~insn->vex_prefix.bytes[1] >> 5;
	for_each_insn_prefix(insn, i, prefix)
		if (prefix == PREFIX_FS)
			address += gp[FS_BASE / sizeof(long)];

	if (insn_rip_relative(insn))
		return address + gp[HOST_IP] + insn->length;
	if (!insn->sib.nbytes)
		return address + register_value(gp, X86_MODRM_RM(modrm), X86_REX_B(rex));
	if (X86_MODRM_MOD(modrm) || X86_SIB_BASE(sib) != NO_BASE)
		address += register_value(gp, X86_SIB_BASE(sib), X86_REX_B(rex));
	if (X86_SIB_INDEX(sib) != NO_INDEX || X86_REX_X(rex))
		address += register_value(gp, X86_SIB_INDEX(sib), X86_REX_X(rex))
			   << X86_SIB_SCALE(sib);
	return address;
}

/* Those that reach memory without a ModRM byte, the stack aside, and the breakpoint. */
static bool is_opaque(u8 opcode)
{
	return opcode == OPCODE_INT3 || (opcode >= 0xa0 && opcode <= 0xa7) ||
	       (opcode >= 0xaa && opcode <= 0xaf);
}

int decode_operand(const unsigned long *gp, unsigned long *address)
{
	u8 code[MAX_INSN_SIZE];
	size_t known = peek_bytes(code, gp[HOST_IP], sizeof(code));
	struct insn insn;

	/* EVEX scales its displacements, by a factor that the decoder does not know. */
	if (insn_decode(&insn, code, known, INSN_MODE_64) || insn_is_evex(&insn) ||
	    (!insn_is_avx(&insn) && is_opaque(insn.opcode.bytes[0])))
		return -EINVAL;
	if (!insn.modrm.nbytes || X86_MODRM_MOD(insn.modrm.value) == 3)
		return 0;
	/* lea and the long nop name memory without touching it. */
	if (insn.opcode.bytes[0] == OPCODE_LEA || (u16)insn.opcode.value == 0x1f0f)
		return 0;

	*address = effective_address(&insn, gp);
	if (insn_is_avx(&insn))
		return 32;
	return insn.opcode.nbytes > 1 ? 16 : insn.opnd_bytes;
}
