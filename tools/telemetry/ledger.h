/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a telemetry stream, and keeps each series' totals and its latest record. */
#ifndef ROCELAB_LEDGER_H
#define ROCELAB_LEDGER_H

#include "records.h"
#include "scenario/auto.h"
#include "scenario/input.h"

#define MAX_RECORD_BYTES 8192

struct series {
	enum record_type type;
	char *labels[MAX_LABELS + 1];	/* printable text, then NULL */
	u64 time, span;			/* the end and the length of the latest record */
	u64 latest[MAX_FIELDS];
	u64 total[MAX_FIELDS];		/* of a gauge, its latest value */
	u64 records;
	void *data;			/* the caller's */
};

struct ledger {
	const char *file;
	u32 line;
	char *scenario;			/* NULL until the first line has been read */
	u64 time, samples;		/* of the last whole sample */
	GPtrArray *series[RECORD_TYPES];	/* in order of appearance */

	/* Private */
	GHashTable *by_labels;
	GString *key;
};

/* @file is for messages. */
struct ledger *ledger_new(const char *file);
void ledger_free(struct ledger *ledger);
DEFINE_AUTO_FREE(ledger)

/* Returns the series that the line is about. NULL if it is about none, or with an error. */
struct series *ledger_add(struct ledger *ledger, const char *line, size_t length, GError **error);

/* Calls @each after every record of a file. A last line that was cut short is an error. */
bool ledger_read(struct ledger *ledger, void (*each)(struct series *series, void *data), void *data,
		 GError **error);

/* A count of the latest sample, per second. */
double series_rate(const struct ledger *ledger, const struct series *series, int field);

/* Such as "leaf0 swp1 prio 3". */
char *series_title(const struct series *series);

/* The @n of one type that score highest, and above zero. The first to appear wins a tie. */
GPtrArray *ledger_top(const struct ledger *ledger, enum record_type type, u32 n,
		      double (*score)(const struct ledger *ledger, const struct series *series));

#endif
