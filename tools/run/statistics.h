/* SPDX-License-Identifier: GPL-2.0 */
/* Figures that describe a set of samples. Each takes a GArray of at least one double. */
#ifndef ROCELAB_STATISTICS_H
#define ROCELAB_STATISTICS_H

#include <glib.h>
#include <jansson.h>

void samples_sort(GArray *samples);
double samples_mean(const GArray *samples);

/* The smallest sample that at least @percent of the @sorted do not exceed. */
double samples_percentile(const GArray *sorted, unsigned int percent);

/* Jain's fairness index: 1 when all are equal, 1/n when one has everything, 0 when all are 0. */
double samples_jain(const GArray *samples);

/* Sorts the samples, and puts their mean and percentiles under @key, unless there are none. */
void samples_describe(json_t *object, const char *key, GArray *samples);

#endif
