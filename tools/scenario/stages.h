/* SPDX-License-Identifier: GPL-2.0 */
/* A rehearsal: changes that are made in stages, each of which has to be accepted. */
#ifndef ROCELAB_STAGES_H
#define ROCELAB_STAGES_H

#include "scenario.h"

enum rollback {
	ROLLBACK_STAGE,
	ROLLBACK_ALL,
	ROLLBACK_NONE,
};

/* Its changes are among the scenario's, at @start. It is judged on the time from @from to @end. */
struct stage {
	const char *name;
	u64 start, from, end;
	enum rollback rollback;
	const struct doc *changes;
	GPtrArray *criteria;		/* struct assertion */
};

bool stages_build(struct scenario *scenario, GError **error);
void stages_clear(struct scenario *scenario);

/* The same scenario, but with only its first @n stages. */
struct scenario *scenario_with_stages(const struct scenario *scenario, u32 n, GError **error);

#endif
