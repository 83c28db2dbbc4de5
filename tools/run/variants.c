// SPDX-License-Identifier: GPL-2.0

#include <stdbool.h>

#include "text.h"
#include "variants.h"

static const struct {
	const char *title, *key;
} counts[] = {
	{ "pauses", "pfc_xoff" }, { "drops", "drops" }, { "trimmed", "trimmed" },
	{ "resent", "retransmits" }, { "unfinished", "unfinished" },
};

void variants_add_failure(json_t *result, const char *name, const char *what)
{
	g_autofree char *shown = printable(name);

	json_array_append_new(json_object_get(result, "failures"),
			      json_sprintf("%s: %s", shown, what));
}

void variants_add(json_t *result, const json_t *outcome)
{
	const char *name = json_text(outcome, "scenario");
	const json_t *item;
	size_t i;

	if (!json_object_get(result, "variants"))
		json_object_set_new(result, "variants", json_array());
	json_array_append_new(json_object_get(result, "variants"),
			      json_pack("{ss sO sO sO}", "name", name,
					"summary", json_object_get(outcome, "summary"),
					"jobs", json_object_get(outcome, "jobs"),
					"assertions", json_object_get(outcome, "assertions")));
	json_array_foreach(json_object_get(outcome, "failures"), i, item)
		variants_add_failure(result, name, json_string_value(item));
	json_array_foreach(json_object_get(outcome, "assertions"), i, item) {
		g_autofree char *text = printable(json_text(item, "text"));
		g_autofree char *what = g_strconcat(text, " does not hold", NULL);

		if (!json_is_true(json_object_get(item, "holds")))
			variants_add_failure(result, name, what);
	}
}

static char *time_cell(const json_t *ns)
{
	return g_strdup(ns ? figure_time(json_number_value(ns)).text : "-");
}

/* Arrivals set how long a Poisson job lasts, so its flows' tail is shown instead. */
static void add_job(GPtrArray *titles, GPtrArray *row, const json_t *job)
{
	g_autofree char *name = printable(json_text(job, "name"));
	const char *pattern = json_text(job, "pattern");
	bool tail = !strcmp(pattern, "poisson");

	g_ptr_array_add(titles, g_strconcat(name, tail ? " p99" : "", NULL));
	g_ptr_array_add(row, time_cell(tail ? json_object_get(json_object_get(job, "fct_ns"), "p99") :
					      json_object_get(job, "duration_ns")));
	if (strcmp(pattern, "incast") != 0)
		return;
	g_ptr_array_add(titles, g_strdup("reaction"));
	g_ptr_array_add(row, time_cell(json_object_get(job, "reaction_ns")));
}

/* The first also brings the titles. */
static void add_row(GPtrArray *rows, const char *name, const json_t *outcome)
{
	g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
	GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
	const json_t *summary = json_object_get(outcome, "summary"), *job;
	size_t i;

	g_ptr_array_add(titles, g_strdup("Variant"));
	g_ptr_array_add(row, printable(name));
	json_array_foreach(json_object_get(outcome, "jobs"), i, job)
		add_job(titles, row, job);
	for (i = 0; i < G_N_ELEMENTS(counts); i++) {
		g_ptr_array_add(titles, g_strdup(counts[i].title));
		g_ptr_array_add(row, g_strdup_printf("%.0f", json_figure(summary, counts[i].key)));
	}
	if (!rows->len)
		g_ptr_array_add(rows, g_ptr_array_ref(titles));
	g_ptr_array_add(rows, row);
}

void variants_print(const json_t *result, FILE *out)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	const json_t *variant;
	size_t i;

	if (!json_object_get(result, "variants"))
		return;
	add_row(rows, "(as above)", result);
	json_array_foreach(json_object_get(result, "variants"), i, variant)
		add_row(rows, json_text(variant, "name"), variant);
	fputc('\n', out);
	print_table(rows, out);
}
