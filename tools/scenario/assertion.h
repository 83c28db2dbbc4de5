/* SPDX-License-Identifier: GPL-2.0 */
/* Comparisons such as "drops == 0" or "jobs.backup.goodput_bps > 90G", tried on a result. */
#ifndef ROCELAB_ASSERTION_H
#define ROCELAB_ASSERTION_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct assertion;

struct assertion *assertion_parse(const char *text, GError **error);
void assertion_free(struct assertion *assertion);
const char *assertion_text(const struct assertion *assertion);

/*
 * A name is a dotted path, looked up in the result's "summary" and then in the
 * result itself. An array is indexed by position or by its elements' "name".
 * @value gets the left side. A name that the result lacks is an error.
 */
bool assertion_evaluate(const struct assertion *assertion, const json_t *result, bool *holds,
			double *value, GError **error);

#endif
