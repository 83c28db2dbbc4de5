/* SPDX-License-Identifier: GPL-2.0 */
/* Between a job's keys and its pattern. */
#ifndef ROCELAB_PATTERNS_H
#define ROCELAB_PATTERNS_H

#include "build.h"

/* Errors are sticky: after one, no more flows are added. */
struct traffic {
	struct scenario *scenario;
	GArray *flows, *gates;
	GError **error;

	/* The job in hand */
	const struct doc *doc;
	struct job *job;
	struct flow usual;
	GRand *random;
};

/* False, with an error, if this many more @flows would pass the limit. */
bool have_room(struct traffic *t, double flows);
/* Returns a gate that opens once @count flows have ended. */
u32 add_gate(struct traffic *t, u32 count);
/* Lay the "start", "size" and "duration" of @map over @flow. */
void read_extent(struct traffic *t, const struct doc *map, struct flow *flow);

struct pattern_ops {
	void (*expand)(struct traffic *t);
	const char *keys[7];		/* beyond those of every job */
};

/* By enum pattern. */
extern const struct pattern_ops patterns[];

#endif
