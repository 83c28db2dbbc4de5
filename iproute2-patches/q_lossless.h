/* SPDX-License-Identifier: GPL-2.0 */
#ifndef Q_LOSSLESS_H
#define Q_LOSSLESS_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/pkt_sched_lossless.h>

#include "utils.h"
#include "tc_util.h"

enum lossless_unit {
	LOSSLESS_NUMBER,
	LOSSLESS_SIZE,
	LOSSLESS_RATE,
	LOSSLESS_TIME,
	LOSSLESS_LENGTH,	/* of cable, kept as a time */
	LOSSLESS_RATIO,		/* out of TC_LOSSLESS_ONE */
	LOSSLESS_CHOICE,
	LOSSLESS_DSCP,		/* a number, or its name */
};

/* A word of the command line and the value that follows it. */
struct lossless_word {
	const char *name;
	const char *json;		/* NULL: another spelling, never printed */
	int attr;
	enum lossless_unit unit;
	__u64 min, max;
	const char *zero;		/* a name for 0, which is then allowed below @min */
	bool quiet;			/* left out of text when it is 0 */
	const char *const *choices;	/* indexed by value */
};

#define LOSSLESS_TEXT_LEN 32

/* q_lossless_words.c. Each list ends with a NULL name. */
extern const struct lossless_word lossless_port_words[];
extern const struct lossless_word lossless_pool_words[];
extern const struct lossless_word lossless_watchdog_words[];
extern const struct lossless_word lossless_prio_words[];
extern const struct lossless_word lossless_ecn_words[];

int lossless_read_index(const char *text, unsigned long limit);
int lossless_read_dscp(const char *text);
int lossless_parse_value(const struct lossless_word *word, const char *text, __u64 *value);
const char *lossless_format_value(const struct lossless_word *word, __u64 value,
				  char text[LOSSLESS_TEXT_LEN]);

/* q_lossless_print.c */
int lossless_print_qopt(const struct qdisc_util *qu, FILE *f, struct rtattr *opt);
int lossless_print_copt(const struct qdisc_util *qu, FILE *f, struct rtattr *opt);
int lossless_print_xstats(const struct qdisc_util *qu, FILE *f, struct rtattr *xstats);

#endif
