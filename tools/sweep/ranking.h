/* SPDX-License-Identifier: GPL-2.0 */
/* A sweep's points, best first. */
#ifndef ROCELAB_RANKING_H
#define ROCELAB_RANKING_H

#include "plan.h"

struct goal {
	const char *figure;		/* named as in an assertion */
	bool lowest;
};

bool goal_check(const struct goal *goal, GError **error);

/* What "sweep --json" prints. An outcome is NULL if its job has not been run. */
json_t *ranking_new(const struct plan *plan, json_t *const *outcomes, const struct goal *goal,
		    GError **error);
void ranking_print(const json_t *ranking, FILE *out);

/* The exit status that it calls for. */
int ranking_status(const json_t *ranking);

#endif
