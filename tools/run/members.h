/* SPDX-License-Identifier: GPL-2.0 */
/* The members of a result, or of any other JSON object. What is absent is 0, or "". */
#ifndef ROCELAB_MEMBERS_H
#define ROCELAB_MEMBERS_H

#include <jansson.h>

static inline double json_figure(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static inline const char *json_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

#endif
