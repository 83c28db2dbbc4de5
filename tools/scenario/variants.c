// SPDX-License-Identifier: GPL-2.0

#include "build.h"
#include "set.h"
#include "variants.h"

#define MAX_VARIANTS 64

static struct scenario *build_one(const struct doc *plain, const struct doc *variant,
				  bool over_imported, GError **error)
{
	g_autoptr(GError) cause = NULL;
	struct scenario *scenario = NULL;

	AUTO_FREE(doc) doc = doc_copy(plain);

	for (u32 i = 0; i < doc_count(variant) && !cause; i++) {
		const char *setting = doc_text(doc_item(variant, i), &cause);

		if (!cause)
			doc_set(doc, setting, over_imported, &cause);
	}
	doc_free(doc_take(doc, "name"));
	doc_add_text(doc, "name", "%s", variant->key);
	if (!cause)
		scenario = scenario_build(g_steal_pointer(&doc),
					  g_ptr_array_new_with_free_func(g_free), &cause);
	if (cause)
		doc_fail(error, variant, "variant %s: %s", variant->key, cause->message);
	return scenario;
}

/* They are the columns of the comparison. */
static bool has_same_jobs(const struct scenario *a, const struct scenario *b)
{
	bool same = a->n_jobs == b->n_jobs;

	for (u32 i = 0; same && i < a->n_jobs; i++)
		same = a->jobs[i].pattern == b->jobs[i].pattern &&
		       !strcmp(a->jobs[i].name, b->jobs[i].name);
	return same;
}

GPtrArray *variants_build(const struct scenario *base, GError **error)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
	const struct doc *variants = doc_get(base->doc, "variants");

	AUTO_FREE(doc) plain = variants ? doc_copy(base->doc) : NULL;

	if (doc_expect(variants, DOC_MAP, error)) {
		if (doc_length(variants) > MAX_VARIANTS)
			doc_fail(error, variants, "more than the limit of %d variants", MAX_VARIANTS);
		doc_free(doc_take(plain, "variants"));
	}
	doc_for_each(variant, variants) {
		struct scenario *built =
			*error ? NULL : build_one(plain, variant, base->has_imported_settings, error);

		if (!built)
			break;
		g_ptr_array_add(all, built);
		if (!has_same_jobs(base, built))
			doc_fail(error, variant, "variant %s must keep the jobs' names and patterns",
				 variant->key);
	}
	return *error ? NULL : g_steal_pointer(&all);
}
