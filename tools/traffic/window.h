/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much a reliable flow keeps posted. It has to be enough that the NIC and the
 * fabric set the pace, and little enough that every byte in flight can have its
 * own place in memory, to be checked there. Pure arithmetic.
 */
#ifndef ROCELAB_WINDOW_H
#define ROCELAB_WINDOW_H

#include "path.h"

#define MAX_MESSAGES_PER_BATCH 64

/* Messages are posted, completed and checked a batch at a time. */
struct window {
	u64 bytes;		/* to stay posted when a batch has just completed */
	u64 batch;
	u64 message;
	u32 batches;		/* the most that can be posted, however many flows share */
};

/* For one of @sharers flows that are leaving a host. */
struct window window_for(const struct scenario *scenario, const struct job *job,
			 const struct path *path, u32 sharers);

#endif
