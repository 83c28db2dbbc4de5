// SPDX-License-Identifier: GPL-2.0

#include "statistics.h"

static int by_value(const void *a, const void *b)
{
	const double *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

void samples_sort(GArray *samples)
{
	g_array_sort(samples, by_value);
}

double samples_mean(const GArray *samples)
{
	double sum = 0;

	for (guint i = 0; i < samples->len; i++)
		sum += g_array_index(samples, double, i);
	return sum / samples->len;
}

double samples_percentile(const GArray *sorted, unsigned int percent)
{
	guint64 rank = ((guint64)sorted->len * percent + 99) / 100;

	return g_array_index(sorted, double, MAX(rank, 1) - 1);
}

double samples_jain(const GArray *samples)
{
	double mean = samples_mean(samples), squares = 0;

	for (guint i = 0; i < samples->len; i++)
		squares += g_array_index(samples, double, i) * g_array_index(samples, double, i);
	return squares ? mean * mean * samples->len / squares : 0;
}

void samples_describe(json_t *object, const char *key, GArray *samples)
{
	if (!samples->len)
		return;
	samples_sort(samples);
	json_object_set_new(object, key,
			    json_pack("{s:f, s:f, s:f, s:f, s:f, s:f}",
				      "min", samples_percentile(samples, 0),
				      "mean", samples_mean(samples),
				      "p50", samples_percentile(samples, 50),
				      "p95", samples_percentile(samples, 95),
				      "p99", samples_percentile(samples, 99),
				      "max", samples_percentile(samples, 100)));
}
