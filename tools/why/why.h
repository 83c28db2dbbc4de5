/* SPDX-License-Identifier: GPL-2.0 */
/* The root causes of a fabric's pauses and drops, from its counters and settings. */
#ifndef ROCELAB_WHY_H
#define ROCELAB_WHY_H

#include "fabric/snapshot.h"
#include "findings/findings.h"

/* An egress queue that was paused. Together they form the pause trees. */
struct pause_edge {
	u32 port, prio;
	u64 paused_ns;
	double share;	/* of the time for which it was paused or sending */
	u32 next;	/* the queue it waited for, or the port of a host that paused it */
	u32 origin;	/* the last of those; in a deadlock, a port of the cycle */
};

struct diagnosis {
	struct findings *findings;	/* most important first */
	GArray *pauses;			/* struct pause_edge, by port and priority */
};

/* The snapshot must have every part. Of its scenario, only the cabling plan is read. */
struct diagnosis *diagnose(const struct snapshot *snapshot);
void diagnosis_free(struct diagnosis *diagnosis);
DEFINE_AUTO_FREE(diagnosis)

/* What "why --json" prints: "version", "findings" and "pauses". */
json_t *diagnosis_json(const struct diagnosis *diagnosis);
void diagnosis_print(const struct diagnosis *diagnosis, FILE *out);

/* The last state of the fabric, as "run --out" stored it in a directory. */
struct stored_run {
	struct scenario *scenario;
	struct snapshot *snapshot;
};

struct stored_run *stored_run_read(const char *directory, GError **error);
void stored_run_free(struct stored_run *run);
DEFINE_AUTO_FREE(stored_run)

#endif
