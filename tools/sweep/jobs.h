/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a sweep's jobs. An outcome is an object with the "status" of its
 * "rocelab run", and either its "result" or the "error" that it printed.
 */
#ifndef ROCELAB_JOBS_H
#define ROCELAB_JOBS_H

#include "plan.h"

/* Fills the gaps in @outcomes, which has one place for each job, from what @directory holds. */
bool jobs_read(const struct plan *plan, const char *directory, json_t **outcomes, GError **error);
bool job_read(const struct plan *plan, const char *directory, u32 job, json_t **outcome,
	      GError **error);

/* Runs those from @first to before @end that have no result yet. @directory may be NULL. */
bool jobs_run(const struct plan *plan, const char *directory, json_t **outcomes, u32 first, u32 end,
	      u32 at_once, GError **error);

/* Prints the jobs for "parallel" or "slurm" to run. */
bool jobs_check_format(const char *format, GError **error);
bool jobs_emit(const struct plan *plan, const char *directory, json_t *const *outcomes,
	       const char *format, GError **error);

#endif
