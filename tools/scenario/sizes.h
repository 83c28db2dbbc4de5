/* SPDX-License-Identifier: GPL-2.0 */
/* A distribution of flow sizes, linear between its points. */
#ifndef ROCELAB_SIZES_H
#define ROCELAB_SIZES_H

#include "doc.h"

/* From a list of [BYTES, CUMULATIVE PERCENT]. NULL on error. */
GArray *sizes_read(const struct doc *list, GError **error);

double sizes_mean(const GArray *sizes);

/* The size that a @fraction of the flows do not exceed; at least 1. */
u64 sizes_at(const GArray *sizes, double fraction);

#endif
