/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_GIVEN_H
#define ROCELAB_GIVEN_H

#include "scenario/scenario.h"

/*
 * The kernel tells only the values in force. This changes a port of the scenario
 * as little as makes it resolve to @force, so that what was "auto" stays so.
 */
void port_adopt(struct scenario *scenario, u32 port, const struct lossless_settings *force);

#endif
