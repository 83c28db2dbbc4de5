/* SPDX-License-Identifier: GPL-2.0 */
/* What a sweep runs. Each point of the grid is run with each seed, and each such run is a job. */
#ifndef ROCELAB_PLAN_H
#define ROCELAB_PLAN_H

#include <jansson.h>

#include "scenario/scenario.h"

#define SWEEP_VERSION	1
#define PLAN_FILE	"sweep.json"

struct plan {
	json_t *stored;			/* owns what the other members point to */
	const char *yaml;		/* the scenario */
	const char *engine;
	const json_t *axes;		/* of {key, values}, and a path to set for the key */
	u32 first_seed, n_seeds, n_points, n_jobs;
	char *id;			/* a checksum of all that, which each result carries */
};

struct plan_request {
	struct scenario_source source;
	char **axes;			/* KEY=A,B,C */
	char *seeds;			/* N, or FIRST-LAST */
	char *engine;
};

/* Refuses a grid that has any point which is not a valid scenario. */
struct plan *plan_new(const struct plan_request *request, GError **error);
struct plan *plan_read(const char *directory, GError **error);
void plan_free(struct plan *plan);
DEFINE_AUTO_FREE(plan)

/* Refuses a directory that holds another sweep. */
bool plan_store(const struct plan *plan, const char *directory, GError **error);

/* The point's value of each key, as an object. */
json_t *plan_point(const struct plan *plan, u32 point);
/* The same, as what to give --set. */
char **plan_assignments(const struct plan *plan, u32 point);

/* Jobs count from 0, a point's seeds together. */
static inline u32 job_point(const struct plan *plan, u32 job)
{
	return job / plan->n_seeds;
}

static inline u32 job_seed(const struct plan *plan, u32 job)
{
	return plan->first_seed + job % plan->n_seeds;
}

#endif
