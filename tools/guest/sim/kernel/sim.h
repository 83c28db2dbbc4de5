/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include <linux/ktime.h>
#include <linux/types.h>

#include "hooks.h"
#include "host.h"

#define MAX_WATCHED	64

#define FINE_STEP_NS	10
#define MAX_STEP_NS	(100 * NSEC_PER_MSEC)

/* Sleeping for 1/64 of the wait so far, a wait takes few steps and ends that much late. */
static inline ktime_t fine_step(ktime_t waited, ktime_t least)
{
	return clamp(waited >> 6, least, MAX_STEP_NS);
}

/* A word of user memory, at its kernel address, and what it held. */
struct watch {
	const u64 *word;
	u64 value;
};

struct watches {
	unsigned int count;
	struct watch at[MAX_WATCHED];
};

enum verdict {
	VERDICT_WORKING,
	VERDICT_FIXED,		/* it repeats exactly until a watched word changes */
	VERDICT_COUNTING,	/* it polls the watched words, and changes something else */
	VERDICT_TRAPPED,	/* it entered the kernel meanwhile */
};

/* probe.c: single-step the current task, stopped as @pid, and judge it. */
enum verdict probe(int pid, int *status, unsigned int max_steps, struct watches *watches);

/* decoder.c: the memory that the next instruction names, or 0 bytes, or an error. */
int decode_operand(const unsigned long *gp, unsigned long *address);

/* Read user memory without faulting it in, which the guest could notice. */
const void *peek(unsigned long address);
size_t peek_bytes(void *to, unsigned long address, size_t size);

/* channel.c */
bool channel_is_awaited(void);
bool channel_keep_pace(u64 sleep_ns);

/* stuck.c */
extern bool made_progress;

/* sleep.c. The last returns whether a word changed. */
bool watches_changed(const struct watch *watches, unsigned int count);
void sleep_for(ktime_t time);
bool sleep_on_watches(struct watch *watches, unsigned int count, ktime_t limit);

/* completion.c */
void await_completion(struct sim_thread *thread);
void leave_completion_wait(struct sim_thread *thread);

/* poll.c */
void forget_polls(struct sim_thread *thread);

#endif
