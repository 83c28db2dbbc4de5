/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a telemetry stream on the host: copies it, draws it, and serves it as metrics. */
#ifndef ROCELAB_MONITOR_H
#define ROCELAB_MONITOR_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#define PROMETHEUS_OPTION(address)							\
	{ "prometheus", 0, 0, G_OPTION_ARG_STRING, address,				\
	  "Serve metrics, on loopback unless an address is given", "[ADDRESS:]PORT" }

struct monitor {
	FILE *copy, *view;		/* either may be NULL */
	int socket;			/* from metrics_listen(), or -1 */
	bool lingers;			/* goes on serving after the stream has ended */
};

/*
 * Reads @input to its end. With a @writer other than -1, @input is a file that
 * goes on growing until @writer, a pipe, is closed.
 */
bool monitor_run(const struct monitor *monitor, int input, const char *name, int writer,
		 GError **error);

/* The same in another process, for a file that this one is about to have written. */
struct follower {
	pid_t pid;			/* 0: there is none */
	int pipe;
};

bool follower_start(struct follower *follower, const struct monitor *monitor, const char *path,
		    GError **error);

/* Waits for it to catch up. If it failed, it has said why. */
bool follower_finish(struct follower *follower);

#endif
