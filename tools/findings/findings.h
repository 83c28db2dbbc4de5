/* SPDX-License-Identifier: GPL-2.0 */
/* What "check" and "why" have to say about a fabric. */
#ifndef ROCELAB_FINDINGS_H
#define ROCELAB_FINDINGS_H

#include <jansson.h>

#include "scenario/scenario.h"

#define FINDINGS_VERSION 1

struct finding {
	const char *kind;
	u32 rank;		/* the lowest comes first, */
	double weight;		/* and within a rank the heaviest */
	u32 port;		/* where it is */
	GString *message;
	GString *fix;		/* shell commands and comments, one to a line */
	GArray *victims;	/* u32: the hosts that suffer, or NULL */
	GArray *cycle;		/* u32: egress ports that wait for each other, in order, or NULL */
};

struct findings {
	const struct scenario *scenario;
	GPtrArray *list;	/* struct finding */
};

struct findings *findings_new(const struct scenario *scenario);
void findings_free(struct findings *findings);
DEFINE_AUTO_FREE(findings)

struct finding *findings_add(struct findings *findings, const char *kind, u32 rank, u32 port,
			     const char *format, ...) G_GNUC_PRINTF(5, 6);

/*
 * Each adds a line to the fix. Only ids and interface names may go into one,
 * never the user's own names: people paste these lines into a shell.
 */
void finding_fix(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_fix_on(const struct findings *findings, struct finding *finding, u32 node,
		    const char *format, ...) G_GNUC_PRINTF(4, 5);
void finding_fix_tc(const struct findings *findings, struct finding *finding, u32 port,
		    const char *format, ...) G_GNUC_PRINTF(4, 5);
void finding_fix_nic(const struct findings *findings, struct finding *finding, u32 node,
		     const char *file, const char *value);

/* Most important first. Equals keep their order. */
void findings_sort(struct findings *findings);

/* An object with "version" and "findings". */
json_t *findings_json(const struct findings *findings);
void findings_print(const struct findings *findings, FILE *out);

/* An object with "node" and "port". */
json_t *place_json(const struct scenario *scenario, u32 port);

/* For a "%s:%s" in a format. */
#define PLACE(scenario, port) \
	(scenario)->nodes[(scenario)->ports[port].node].name, (scenario)->ports[port].name

#endif
