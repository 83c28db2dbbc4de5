/* SPDX-License-Identifier: GPL-2.0 */
/* Turns readings into records: only what has changed, and on a large fabric only the worst. */
#ifndef ROCELAB_WRITER_H
#define ROCELAB_WRITER_H

#include <glib.h>
#include <jansson.h>
#include <linux/math64.h>
#include <stdio.h>

#include "records.h"

/* One thing that is measured, such as one priority of one port. */
struct source {
	enum record_type type;
	char *labels;			/* as JSON members, each after a comma */
	u64 now[MAX_FIELDS];		/* the caller's to fill in */

	/* Private */
	u64 written[MAX_FIELDS];
	u64 since;			/* when @written was last known to be right */
};

struct writer {
	FILE *out;
	GPtrArray *changed[RECORD_TYPES];
	GString *line;
	u64 last;			/* the time of the sample before */
};

/* Takes @labels. The source starts from zeros, at the sample before. */
struct source *source_new(const struct writer *writer, enum record_type type, json_t *labels);
void source_free(void *data);

void writer_init(struct writer *writer, FILE *out);
void writer_clear(struct writer *writer);

/* Queues a source whose readings have changed. */
void writer_offer(struct writer *writer, struct source *source, u64 time);

/*
 * Writes the @top worst of each type (all, if it is 0), and then @fabric. What is
 * left out is counted in its next record, so that sums stay exact.
 */
bool writer_flush(struct writer *writer, struct source *fabric, u64 time, u32 top);

#endif
