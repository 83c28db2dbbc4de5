// SPDX-License-Identifier: GPL-2.0
/* From what a command line names to one document, and so to a scenario. */

#include "build.h"
#include "builtin.h"

void scenario_source_clear(struct scenario_source *source)
{
	g_clear_pointer(&source->topology, g_free);
	g_clear_pointer(&source->flows, g_free);
	g_clear_pointer(&source->config, g_free);
	g_clear_pointer(&source->sets, g_strfreev);
	g_clear_pointer(&source->asserts, g_strfreev);
}

struct scenario *scenario_load(const struct scenario_source *source, GError **error)
{
	const struct builtin *builtin = builtin_find(source->scenario ?: "");
	g_autofree char *text = NULL;
	AUTO_FREE(doc) doc = NULL;

	if (!source->scenario || source->topology || source->flows || source->config) {
		fail_at(error, NULL, 0, "name a scenario");
		return NULL;
	}
	text = builtin ? g_strdup(builtin->text) : input_read(source->scenario, error);
	doc = text ? yaml_read(source->scenario, text, error) : NULL;
	if (!doc_expect(doc, DOC_MAP, error))
		return NULL;
	for (char **set = source->sets; set && *set; set++)
		doc_set(doc, *set, error);
	for (char **check = source->asserts; check && *check; check++)
		doc_add_text(doc_ensure_list(doc, "assert"), NULL, "%s", *check);
	return *error ? NULL : scenario_build(g_steal_pointer(&doc), g_ptr_array_new(), error);
}
