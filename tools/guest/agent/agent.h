/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_GUEST_AGENT_H
#define ROCELAB_GUEST_AGENT_H

#include "guest/frame.h"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* A link, since LD_PRELOAD cannot hold a path with a space in it. */
#define POLL_HINT_LIBRARY "/run/guest/poll-hint.so"

struct agent {
	int channel;
	char *engine;
	gboolean kept;
	gboolean has_cable;
	GStrv writable;
};

static inline gboolean agent_in_sim(const struct agent *agent)
{
	return g_str_equal(agent->engine, "sim");
}

/* Mount the file systems and load the modules. */
gboolean system_set_up(const struct agent *agent, GError **error);

/* Run commands until the host goes away. */
void jobs_serve(const struct agent *guest);

/*
 * Start the command in @request, in a session of its own. @streams receives our ends
 * of its standard streams: -1 for one that needs no relaying. Returns its pid.
 */
pid_t command_start(const struct agent *agent, const struct frame *request, int streams[3]);

#endif
