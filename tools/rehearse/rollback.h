/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes stages back. The fabric is brought to where it would be if they had never
 * been in the scenario, so other timed changes and faults keep their effect.
 */
#ifndef ROCELAB_ROLLBACK_H
#define ROCELAB_ROLLBACK_H

#include "fabric/fabric.h"

/* From what @from has made of the fabric by @time, to what @to would have. */
bool rollback_apply(struct fabric *fabric, const struct scenario *from, const struct scenario *to,
		    u64 time, GError **error);

#endif
