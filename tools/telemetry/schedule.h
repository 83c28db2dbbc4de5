/* SPDX-License-Identifier: GPL-2.0 */
/* When a run is sampled. Pure arithmetic. */
#ifndef ROCELAB_SCHEDULE_H
#define ROCELAB_SCHEDULE_H

#include "scenario/scenario.h"

struct schedule {
	u64 first;			/* nothing happens before this */
	u64 interval;
	u32 top;			/* records of one type in a sample; 0: all */
	u32 left;			/* samples before the interval doubles */
	u32 per_step;			/* and then between doublings; 0: it grows faster */
};

/*
 * With an @interval of 0, one that suits the run's length and costs little beside
 * it. A run that is @reported takes longer, and so can afford more.
 */
struct schedule schedule_new(const struct scenario *scenario, u64 interval, bool virtual_time,
			     bool reported);

/* The time of the sample after one at @now. Any that a late machine has missed are passed over. */
u64 schedule_next(struct schedule *schedule, u64 now);

#endif
