/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fabric, cut down to what can be drawn and read. The nodes nearest to trouble
 * have a box each. The rest share one by tier, and hosts by their switch.
 */
#ifndef ROCELAB_OUTLINE_H
#define ROCELAB_OUTLINE_H

#include "why/why.h"

struct box {
	u32 node;			/* the first in it */
	u32 count;
	bool is_origin;			/* of a pause tree */
	bool has_finding;
};

/* The links between two boxes. Index 0 is for what leaves the upper box. */
struct bundle {
	u32 ends[2];			/* boxes, the upper first */
	u32 port;			/* the upper end of the worst link */
	u32 links, down;
	u64 drops;
	double paused[2];		/* the largest share of its time that a queue was paused */
};

struct outline {
	GArray *boxes, *bundles;
};

struct outline *outline_new(const struct snapshot *snapshot, const struct diagnosis *diagnosis);
void outline_free(struct outline *outline);
DEFINE_AUTO_FREE(outline)

#endif
