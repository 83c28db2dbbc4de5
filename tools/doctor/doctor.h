/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out whether an engine can run here. Nothing is loaded into the running kernel. */
#ifndef ROCELAB_DOCTOR_H
#define ROCELAB_DOCTOR_H

#include <glib.h>
#include <jansson.h>

/* Both are arrays of {kind, message, fix}. */
struct verdict {
	json_t *missing;	/* what stops the engine */
	json_t *notes;		/* what only limits it */
};

/* @fix may be NULL. */
void verdict_add(json_t *list, const char *kind, const char *fix, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

void examine_sim(struct verdict *verdict);
void examine_vm(struct verdict *verdict);
void examine_host(struct verdict *verdict);

#endif
