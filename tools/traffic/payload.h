/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes that every flow sends. Each message starts at its own offset in one
 * random buffer, so what an earlier message left behind never passes for it, and
 * nothing has to be filled or cleared.
 */
#ifndef ROCELAB_PAYLOAD_H
#define ROCELAB_PAYLOAD_H

#include <linux/math64.h>

struct payload {
	u8 *bytes;
	size_t size;
	u32 offset;
};

/* False, with errno set, if there is no memory for a message of @longest bytes. */
bool payload_init(struct payload *payload, size_t longest);
void payload_clear(struct payload *payload);

/* Where the next message starts. Its first byte is never that of @previous. */
const u8 *payload_next(struct payload *payload, const u8 *previous);

/* Memory that is there from the start, and that a child process does not get; or NULL. */
void *pages_alloc(size_t size);

#endif
