/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a report. Each has a bounded size, whatever the fabric's and the run's. */
#ifndef ROCELAB_SECTIONS_H
#define ROCELAB_SECTIONS_H

#include "page.h"
#include "why/why.h"

#define PAUSED_COLOUR	"#e69f00"
#define ORIGIN_COLOUR	"#b3141f"
#define DROPS_COLOUR	"#7b2fbe"

void report_summary(GString *page, const json_t *result);
void report_verdicts(GString *page, const json_t *result);
void report_findings(GString *page, const struct findings *findings);
void report_fabric(GString *page, const struct snapshot *snapshot,
		   const struct diagnosis *diagnosis);
bool report_timeline(GString *page, const char *telemetry, const json_t *result, GError **error);
void report_completions(GString *page, const json_t *result);
void report_jobs(GString *page, const json_t *result);

#endif
