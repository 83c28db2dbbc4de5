/* SPDX-License-Identifier: GPL-2.0 */
/* The results of a scenario's variants, side by side. */
#ifndef ROCELAB_RUN_VARIANTS_H
#define ROCELAB_RUN_VARIANTS_H

#include <jansson.h>
#include <stdio.h>

/* Puts the @outcome of a variant, without its flows, in the "variants" of @result. */
void variants_add(json_t *result, const json_t *outcome);
void variants_add_failure(json_t *result, const char *name, const char *what);
void variants_print(const json_t *result, FILE *out);

#endif
