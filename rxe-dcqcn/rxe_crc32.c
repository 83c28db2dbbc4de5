// SPDX-License-Identifier: GPL-2.0
/*
 * The ICRC's arithmetic, in one pass over a packet.
 *
 * The kernel's own carry-less CRC is behind the crypto API, takes one aligned
 * buffer, and is not built for User-Mode Linux.
 */
#include <linux/crc32.h>
#include <linux/string.h>

#include "rxe_crc32.h"

/* The state after the eight bytes of ones that stand for the LRH. */
#define RXE_CRC32_SEED	0xdebb20e3

#ifdef CONFIG_X86_64
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#define BLOCK		64
#define FOLDED		16
#define ONES		4

static bool can_fold(size_t rest_len)
{
	return rest_len >= BLOCK && boot_cpu_has(X86_FEATURE_PCLMULQDQ) && irq_fpu_usable();
}

/*
 * From a state of zero, leading zeros change nothing and four bytes of ones
 * give the seed. So the odd bytes go in front, and the rest is whole blocks.
 */
static u32 fold(const u8 *header, size_t header_len, const u8 *rest, size_t rest_len)
{
	size_t odd = rest_len % BLOCK;
	u8 head[2 * BLOCK] = {};
	u8 *start = head + sizeof(head) - odd - header_len;

	BUILD_BUG_ON(ONES + RXE_CRC32_MAX_HEADER > BLOCK);
	memset(start - ONES, 0xff, ONES);
	memcpy(start, header, header_len);
	memcpy(start + header_len, rest, odd);

	kernel_fpu_begin();
	rxe_crc32_fold(head, rest + odd, rest_len / BLOCK);
	kernel_fpu_end();
	return crc32_le(0, head, FOLDED);
}
#endif

/* @header is the masked copy of the IP, UDP and base transport headers. */
__le32 rxe_crc32_packet(const u8 *header, size_t header_len, const u8 *rest, size_t rest_len)
{
#ifdef CONFIG_X86_64
	if (can_fold(rest_len))
		return cpu_to_le32(~fold(header, header_len, rest, rest_len));
#endif
	return cpu_to_le32(~crc32_le(crc32_le(RXE_CRC32_SEED, header, header_len), rest, rest_len));
}
