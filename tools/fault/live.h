/* SPDX-License-Identifier: GPL-2.0 */
/* Faults on the fabric that is up. */
#ifndef ROCELAB_FAULT_LIVE_H
#define ROCELAB_FAULT_LIVE_H

#include "fault.h"

/* The faults in force, sorted by kind and port: struct injury. */
GPtrArray *live_injuries(const struct scenario *published, GError **error);

/* Plays a step on the ports as they now are, whoever has changed them. */
bool live_play(struct scenario *published, const struct fault_step *step, GError **error);

#endif
