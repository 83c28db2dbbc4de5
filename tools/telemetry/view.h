/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal view: a fabric's totals, and its worst queues and queue pairs. */
#ifndef ROCELAB_VIEW_H
#define ROCELAB_VIEW_H

#include "ledger.h"

/* On a terminal it fits the window, and replaces the view before. */
void view_draw(const struct ledger *ledger, FILE *out);

#endif
