/* SPDX-License-Identifier: GPL-2.0 */
/* For the commands that work on the fabric that is up. */
#ifndef ROCELAB_LIVE_H
#define ROCELAB_LIVE_H

#include "scenario/scenario.h"

/* NO_INDEX, with an error, if the user has named no node of @scenario. */
u32 live_find_node(const struct scenario *scenario, const char *name, GError **error);

#endif
