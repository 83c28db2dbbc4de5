/* SPDX-License-Identifier: GPL-2.0 */
/* What breaks losslessness, found from settings alone. Each adds to @findings, unsorted. */
#ifndef ROCELAB_CHECK_H
#define ROCELAB_CHECK_H

#include "fabric/snapshot.h"
#include "findings/findings.h"

/* The fabric as the scenario starts. */
void check_fabric(const struct scenario *scenario, struct findings *findings);

/* The fabric as the kernel has it. */
void check_snapshot(const struct snapshot *snapshot, struct findings *findings);

/* Where the kernel's fabric differs from @file, whose ports are found by name. */
void check_drift(const struct snapshot *snapshot, const struct scenario *file,
		 struct findings *findings);

/* Ports that are set to lose frames or to stall. Apart, as a diagnosis must not read these. */
void check_impairments(const struct scenario *scenario, struct findings *findings);

#endif
