// SPDX-License-Identifier: GPL-2.0
/* rocelab import: print any file that we read as a scenario, a summary, a script or DOT. */

#include "cli/cli.h"
#include "import.h"

static const char *const outputs[] = { "yaml", "script", "dot", NULL };
static char *(*const writers[])(const struct scenario *) = {
	scenario_to_yaml, export_script, export_dot
};

static char *summarise(const struct scenario *s, json_t *summary)
{
	json_t *notes = json_array();
	g_autofree char *text = NULL;
	u64 bytes = 0;

	for (u32 i = 0; i < s->n_flows; i++)
		bytes += s->flows[i].bytes;
	for (u32 i = 0; i < s->notes->len; i++)
		json_array_append_new(notes, json_string(s->notes->pdata[i]));
	json_object_update_new(summary, json_pack("{sI sI sI sI sI so}",
						  "hosts", (json_int_t)s->n_hosts,
						  "switches", (json_int_t)s->n_switches,
						  "links", (json_int_t)s->n_links,
						  "flows", (json_int_t)s->n_flows,
						  "flow_bytes", (json_int_t)bytes, "notes", notes));
	text = json_dumps(summary, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
	return g_strconcat(text, "\n", NULL);
}

static bool print(const struct scenario_source *source, bool json, const char *to, GError **error)
{
	int output = word_index(to ?: "yaml", outputs);
	json_auto_t *summary = json_object();
	AUTO_FREE(scenario) scenario = NULL;
	g_autofree char *text = NULL;

	if (output < 0 || (json && to))
		return fail_at(error, NULL, 0, "give either --json, or --to yaml, script or dot");
	scenario = import_load(source, summary, error);
	if (!scenario)
		return false;
	if (!json)
		scenario_print_notes(scenario);
	text = json ? summarise(scenario, summary) : writers[output](scenario);
	if (fputs(text, stdout) == EOF || fflush(stdout))
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN, "cannot write the output");
	return !*error;
}

static int import_main(int argc, char **argv)
{
	struct scenario_source source = { .only_inspected = true };
	g_autoptr(GError) error = NULL;
	g_autofree char *to = NULL;
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print a summary as JSON", NULL },
		{ "to", 0, 0, G_OPTION_ARG_STRING, &to,
		  "Print yaml (the default), a script for ip, tc and rdma, or dot", "FORMAT" },
		SCENARIO_OPTIONS(&source),
		{}
	};

	if (cli_parse(&argc, &argv, "[FILE]", options, &error) &&
	    scenario_source_operand(&source, argc, argv, &error))
		print(&source, json, to, &error);
	scenario_source_clear(&source);
	return error ? cli_fail(error) : EXIT_FINE;
}

ROCELAB_COMMAND(import, "import", "Convert a SONiC, containerlab, DOT or ns-3 file to a scenario",
		import_main);
