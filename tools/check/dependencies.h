/* SPDX-License-Identifier: GPL-2.0 */
/* Which buffers wait on which: arc A waits on arc B when some packet crosses A and then B. */
#ifndef ROCELAB_DEPENDENCIES_H
#define ROCELAB_DEPENDENCIES_H

#include "scenario/paths.h"

struct dependencies {
	struct paths *paths;
	const bool *is_source;		/* by switch */
	const bool *pausable;		/* by arc */
	u64 work;			/* arcs looked at so far */

	/* For each arc, a bit for each arc out of the switch that it leads to. */
	size_t *row;
	u64 *bits;
	u32 *queue, *used;
	bool *reached;
};

struct dependencies *dependencies_new(struct paths *paths, const bool *is_source,
				      const bool *pausable);
void dependencies_free(struct dependencies *d);
DEFINE_AUTO_FREE(dependencies)

void dependencies_clear(struct dependencies *d);

/* Add the traffic from every source to @target. True if any dependency is new. */
bool dependencies_add(struct dependencies *d, u32 target);

/* The egress ports of a cycle, in order, or NULL. */
GArray *dependencies_find_cycle(const struct dependencies *d);

#endif
