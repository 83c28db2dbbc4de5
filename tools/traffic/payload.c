// SPDX-License-Identifier: GPL-2.0

#include <glib.h>
#include <sys/mman.h>

#include "payload.h"

/* The step is odd in cache lines, so it reaches them all, and no multiple of a packet. */
#define OFFSETS	((size_t)64 * 1024)
#define STEP	(64 * 37)

void *pages_alloc(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	madvise(pages, size, MADV_DONTFORK);
	return pages;
}

bool payload_init(struct payload *payload, size_t longest)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	*payload = (struct payload){ .size = (longest + 3) / 4 * 4 + OFFSETS };
	payload->bytes = pages_alloc(payload->size);
	if (!payload->bytes)
		return false;
	/* No byte is zero, so that even a message of one differs from a new buffer. */
	for (size_t i = 0; i < payload->size / 4; i++)
		((u32 *)payload->bytes)[i] = g_rand_int(random) | 0x01010101;
	return true;
}

void payload_clear(struct payload *payload)
{
	if (payload->bytes)
		munmap(payload->bytes, payload->size);
	payload->bytes = NULL;
}

const u8 *payload_next(struct payload *payload, const u8 *previous)
{
	do
		payload->offset = (payload->offset + STEP) % OFFSETS;
	while (previous && payload->bytes[payload->offset] == *previous);
	return payload->bytes + payload->offset;
}
