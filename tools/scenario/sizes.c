// SPDX-License-Identifier: GPL-2.0
/* Distributions of flow sizes. */

#include <math.h>

#include "build.h"
#include "sizes.h"

struct point {
	double bytes;
	double fraction;
};

static struct point read_point(const struct doc *pair, GError **error)
{
	const struct range percent = { UNIT_FRACTION, 0, 100 * TC_LOSSLESS_ONE };
	struct point point = {};

	if (pair->kind != DOC_LIST || doc_length(pair) != 2) {
		doc_fail(error, pair, "a point of a distribution is [BYTES, CUMULATIVE PERCENT]");
		return point;
	}
	point.bytes = (double)doc_number_in(pair, "the size", doc_text(doc_item(pair, 0), error),
					    RANGE(UNIT_SIZE, 0, MAX_FLOW_BYTES), error);
	point.fraction = (double)doc_number_in(pair, "the percentage",
					       doc_text(doc_item(pair, 1), error), &percent,
					       error) /
			 (double)percent.max;
	return point;
}

GArray *sizes_read(const struct doc *list, GError **error)
{
	g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(struct point));
	const struct doc *end = list;
	struct point last = {};

	if (!doc_expect(list, DOC_LIST, error))
		return NULL;
	doc_for_each(pair, list) {
		struct point point = read_point(pair, error);

		if (point.bytes < last.bytes || point.fraction < last.fraction)
			doc_fail(error, pair, "sizes and percentages must never decrease");
		/* Whatever share the first point has is all of its own size. */
		if (!sizes->len)
			g_array_append_vals(sizes, &(struct point){ point.bytes, 0 }, 1);
		g_array_append_val(sizes, point);
		last = point;
		end = pair;
	}
	if (last.fraction != 1 || last.bytes < 1)
		doc_fail(error, end, "a distribution must end at 100 percent, at a size above 0");
	return *error ? NULL : g_steal_pointer(&sizes);
}

double sizes_mean(const GArray *sizes)
{
	const struct point *p = &g_array_index(sizes, struct point, 0);
	double mean = 0;

	for (u32 i = 1; i < sizes->len; i++)
		mean += (p[i - 1].bytes + p[i].bytes) / 2 * (p[i].fraction - p[i - 1].fraction);
	return mean;
}

u64 sizes_at(const GArray *sizes, double fraction)
{
	const struct point *p = &g_array_index(sizes, struct point, 0);
	u32 low = 0, high = sizes->len - 1;
	double along;

	while (high - low > 1) {
		u32 middle = (low + high) / 2;

		if (p[middle].fraction <= fraction)
			low = middle;
		else
			high = middle;
	}
	along = (fraction - p[low].fraction) / (p[high].fraction - p[low].fraction);
	return MAX(1, llround(p[low].bytes + along * (p[high].bytes - p[low].bytes)));
}
