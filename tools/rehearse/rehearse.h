/* SPDX-License-Identifier: GPL-2.0 */
/* A scenario's stages, as a part of a run. */
#ifndef ROCELAB_REHEARSE_H
#define ROCELAB_REHEARSE_H

#include <jansson.h>
#include <stdio.h>

extern const struct experiment_part rehearsal_part;

/* The result's "stages", for people. */
void stages_print(const json_t *stages, FILE *out);

#endif
