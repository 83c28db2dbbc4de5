/* SPDX-License-Identifier: GPL-2.0 */
/* Which kernel a command's work is done in. */
#ifndef ROCELAB_ENGINE_H
#define ROCELAB_ENGINE_H

#include "scenario/scenario.h"

#define ENGINE_OPTION(name)								\
	{ "engine", 0, 0, G_OPTION_ARG_STRING, name,					\
	  "sim (virtual time; the default), vm (real time) or host (this kernel)", "ENGINE" }

/* Checks a name. With none given it is "sim", or "host" inside a guest. */
const char *engine_choose(const char *given, GError **error);

bool engine_is_host(const char *engine);
bool engine_in_virtual_time(void);

/* Enough for a guest to hold the fabric, and @extra bytes. */
u64 engine_memory(const struct scenario *scenario, u64 extra);

/* The name of the kept guest that holds the fabric of "up". */
const char *engine_guest_name(void);

/* Whether a guest of "up" is running, as seen from outside it. */
bool engine_has_guest(void);

/*
 * Runs one of rocelab's commands in that guest, and returns its exit status. A
 * command on the live fabric begins with
 *
 *	if (engine_has_guest())
 *		return engine_forward(argc, argv);
 */
int engine_forward(int argc, char **argv);

#endif
