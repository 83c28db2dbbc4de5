/* SPDX-License-Identifier: GPL-2.0 */
/* The host's half of a run's telemetry: the options, and where the stream goes. */
#ifndef ROCELAB_OBSERVER_H
#define ROCELAB_OBSERVER_H

#include "monitor.h"
#include "telemetry.h"

struct observer {
	struct telemetry_request request;
	char *file, *prometheus;
	gboolean watch;
	struct follower follower;
};

#define OBSERVER_INIT { .request = TELEMETRY_REQUEST_INIT }

#define OBSERVER_OPTIONS(observer)								\
	{ "telemetry", 0, 0, G_OPTION_ARG_FILENAME, &(observer)->file,				\
	  "Stream counters as JSON lines; - is standard output", "FILE" },			\
	{ "watch", 0, 0, G_OPTION_ARG_NONE, &(observer)->watch,					\
	  "Show the fabric on standard error as it runs", NULL },				\
	PROMETHEUS_OPTION(&(observer)->prometheus),						\
	TELEMETRY_REQUEST_OPTIONS(&(observer)->request)

/* Whether anything is to be done with the stream as it comes. */
bool observer_follows(const struct observer *observer);
bool observer_takes_stdout(const struct observer *observer);

/* @kept says that there is an --out. */
bool observer_check(const struct observer *observer, const struct scenario *scenario, bool kept,
		    GError **error);

/* Before the run, whose files go in @directory. */
bool observer_start(struct observer *observer, const char *directory, bool kept, GError **error);
void observer_clear(struct observer *observer);

#endif
