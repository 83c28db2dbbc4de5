// SPDX-License-Identifier: GPL-2.0
/* "rocelab compare": two runs side by side. */

#include "cli/cli.h"
#include "run/experiment.h"
#include "run/files.h"
#include "run/text.h"
#include "scenario/doc.h"

#define COMPARISON_VERSION	1
#define LISTED_SETTINGS		20
#define NAME_COLUMNS		36
#define VALUE_COLUMNS		14

static void add_figures(json_t *flat, const char *prefix, const json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)object, key, value) {
		g_autofree char *path = g_strconcat(prefix, key, json_is_object(value) ? "." : "",
						    NULL);

		if (json_is_number(value))
			json_object_set(flat, path, value);
		else
			add_figures(flat, path, value);
	}
}

/* By the names that assertions use. One job alone would repeat the summary. */
static json_t *figures_of(const json_t *result, bool with_jobs)
{
	json_t *flat = json_object(), *item;
	size_t i;

	add_figures(flat, "", json_object_get(result, "summary"));
	json_array_foreach(with_jobs ? json_object_get(result, "jobs") : NULL, i, item) {
		g_autofree char *prefix = g_strconcat("jobs.", json_text(item, "name"), ".", NULL);

		add_figures(flat, prefix, item);
	}
	return flat;
}

static json_t *verdicts_of(const json_t *result)
{
	json_t *flat = json_object(), *item;
	size_t i;

	json_array_foreach(json_object_get(result, "stages"), i, item) {
		g_autofree char *name = g_strconcat("stage ", json_text(item, "name"), NULL);

		json_object_set_new(flat, name, json_string(json_text(item, "status")));
	}
	json_array_foreach(json_object_get(result, "assertions"), i, item)
		json_object_set_new(flat, json_text(item, "text"),
				    json_string(json_is_true(json_object_get(item, "holds")) ?
						"ok" : "FAILED"));
	json_object_set_new(flat, "failures",
			    json_sprintf("%zu",
					 json_array_size(json_object_get(result, "failures"))));
	return flat;
}

static void add_settings(json_t *flat, const char *path, const struct doc *doc)
{
	if (doc->kind == DOC_TEXT)
		json_object_set_new(flat, path, json_string(doc->text));
	for (u32 i = 0; i < doc_length(doc); i++) {
		const struct doc *item = doc->items->pdata[i];
		g_autofree char *key = item->key ? g_strdup(item->key) : g_strdup_printf("%u", i);
		g_autofree char *longer = g_strconcat(path, *path ? "." : "", key, NULL);

		add_settings(flat, longer, item);
	}
}

/* By the names that --set uses. A result that came without its directory has none. */
static json_t *settings_of(const char *run, GError **error)
{
	g_autofree char *path = g_build_filename(run, SCENARIO_FILE, NULL);
	g_autofree char *text = g_file_test(path, G_FILE_TEST_EXISTS) ? input_read(path, error) :
									NULL;
	json_t *flat;

	AUTO_FREE(doc) doc = text ? yaml_read(path, text, error) : NULL;

	if (!doc)
		return NULL;
	flat = json_object();
	add_settings(flat, "", doc);
	return flat;
}

/* Takes both. Returns a list of {name, a, b}, with null for what one side lacks. */
static json_t *pair_up(json_t *a, json_t *b, bool only_different)
{
	json_auto_t *names = a && b ? json_copy(a) : NULL;
	json_t *pairs = json_array(), *unused;
	const char *name;

	json_object_update_missing(names, b);
	json_object_foreach(names, name, unused) {
		json_t *left = json_object_get(a, name), *right = json_object_get(b, name);

		if (!only_different || !json_equal(left, right))
			json_array_append_new(pairs, json_pack("{ss sO? sO?}", "name", name,
							       "a", left, "b", right));
	}
	json_decref(a);
	json_decref(b);
	return pairs;
}

static json_t *compare(const char *run_a, const char *run_b, GError **error)
{
	json_auto_t *a = result_read(run_a, error);
	json_auto_t *b = a ? result_read(run_b, error) : NULL;
	bool with_jobs = json_array_size(json_object_get(a, "jobs")) > 1 ||
			 json_array_size(json_object_get(b, "jobs")) > 1;
	json_t *settings, *figures;

	if (!b)
		return NULL;
	settings = pair_up(settings_of(run_a, error), settings_of(run_b, error), true);
	figures = pair_up(figures_of(a, with_jobs), figures_of(b, with_jobs), false);
	return json_pack("{si, so, so, so}", "version", COMPARISON_VERSION,
			 "settings", settings, "figures", figures,
			 "verdicts", pair_up(verdicts_of(a), verdicts_of(b), false));
}

static void append_cell(GString *line, const char *text, int columns)
{
	g_autofree char *safe = printable(text);

	append_padded(line, safe, columns);
	g_string_append_c(line, ' ');
}

static void print_row(const char *name, const char *a, const char *b, const char *change)
{
	g_autoptr(GString) line = g_string_new(NULL);

	append_cell(line, name, NAME_COLUMNS);
	append_cell(line, a, VALUE_COLUMNS);
	append_cell(line, b, VALUE_COLUMNS);
	puts(g_strchomp(g_string_append(line, change)->str));
}

static char *value_text(const char *name, const json_t *value)
{
	if (json_is_number(value))
		return g_strdup(figure_named(name, json_number_value(value)).text);
	return g_strdup(json_string_value(value) ?: "-");
}

static void print_pair(const json_t *pair)
{
	const char *name = json_text(pair, "name");
	const json_t *a = json_object_get(pair, "a"), *b = json_object_get(pair, "b");
	g_autofree char *left = value_text(name, a), *right = value_text(name, b);
	double before = json_number_value(a), after = json_number_value(b);
	char change[32] = "";

	if (before && json_is_number(b) && after != before)
		g_snprintf(change, sizeof(change), after < 10 * before ? "%+.1f%%" : "x%.0f",
			   after < 10 * before ? 100 * (after / before - 1) : after / before);
	print_row(name, left, right, change);
}

static void print_section(const json_t *comparison, const char *key, const char *title, size_t most)
{
	const json_t *pairs = json_object_get(comparison, key);
	size_t n = json_array_size(pairs);

	if (!n)
		return;
	putchar('\n');
	print_row(title, "A", "B", "");
	for (size_t i = 0; i < MIN(n, most); i++)
		print_pair(json_array_get(pairs, i));
	if (n > most)
		printf("and %zu more, which --json lists\n", n - most);
}

static int compare_main(int argc, char **argv)
{
	gboolean json = FALSE;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the comparison as JSON", NULL },
		{}
	};
	g_autoptr(GError) error = NULL;
	json_auto_t *comparison = NULL;

	if (cli_parse(&argc, &argv, "RUN RUN", entries, &error) && argc != 3)
		fail_at(&error, NULL, 0,
			"compare takes two runs, each from \"run --out\" or \"run --json\"");
	if (!error)
		comparison = compare(argv[1], argv[2], &error);
	if (error)
		return cli_fail(error);

	if (json) {
		write_json(comparison, stdout);
	} else {
		printf("A is %s, and B is %s.\n", argv[1], argv[2]);
		print_section(comparison, "settings", "SETTING", LISTED_SETTINGS);
		print_section(comparison, "figures", "FIGURE", SIZE_MAX);
		print_section(comparison, "verdicts", "VERDICT", SIZE_MAX);
	}
	return output_flush(stdout, &error) ? EXIT_FINE : cli_fail(error);
}

ROCELAB_COMMAND(compare, "compare", "Set two runs side by side", compare_main);
