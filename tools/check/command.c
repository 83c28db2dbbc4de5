// SPDX-License-Identifier: GPL-2.0
/* rocelab check: what breaks losslessness in a file, or in the fabric that is up. */

#include "check.h"
#include "cli/cli.h"
#include "run/engine.h"

static int print(struct findings *findings, bool json)
{
	findings_sort(findings);
	if (json) {
		json_auto_t *object = findings_json(findings);

		json_dumpf(object, stdout, JSON_INDENT(2));
		putchar('\n');
	} else {
		findings_print(findings, stdout);
	}
	return findings->list->len ? EXIT_FINDINGS : EXIT_FINE;
}

static int check_file(const struct scenario_source *source, bool json, GError **error)
{
	AUTO_FREE(scenario) scenario = scenario_load(source, error);
	AUTO_FREE(findings) findings = scenario ? findings_new(scenario) : NULL;

	if (!scenario)
		return EXIT_BAD_INPUT;
	if (!scenario->n_hosts)
		fputs("rocelab: note: there are no hosts, and so no routes to check\n", stderr);
	check_fabric(scenario, findings);
	check_impairments(scenario, findings);
	return print(findings, json);
}

static int check_live(const struct scenario *file, bool json, GError **error)
{
	AUTO_FREE(scenario) published = fabric_published_scenario(error);
	AUTO_FREE(fabric) fabric = published ? fabric_attach(published, error) : NULL;
	AUTO_FREE(snapshot) snapshot = fabric ? snapshot_new(published) : NULL;
	AUTO_FREE(findings) findings = fabric ? findings_new(published) : NULL;

	if (!fabric || !snapshot_read(snapshot, fabric, SNAPSHOT_ALL, error))
		return EXIT_BAD_INPUT;
	check_snapshot(snapshot, findings);
	check_drift(snapshot, file ?: published, findings);
	return print(findings, json);
}

static int check(const struct scenario_source *source, bool live, bool json, GError **error)
{
	AUTO_FREE(scenario) file = NULL;

	if (!live)
		return check_file(source, json, error);
	if (source->scenario || source->topology || source->config || source->flows || source->sets)
		file = scenario_load(source, error);
	return *error ? EXIT_BAD_INPUT : check_live(file, json, error);
}

static int check_main(int argc, char **argv)
{
	struct scenario_source source = { .only_inspected = true };
	g_autoptr(GError) error = NULL;
	gboolean json = FALSE, live = FALSE;
	const GOptionEntry options[] = {
		{ "live", 0, 0, G_OPTION_ARG_NONE, &live,
		  "Check the fabric that is up, and compare it with FILE or with its own file",
		  NULL },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the findings as JSON", NULL },
		SCENARIO_OPTIONS(&source),
		{}
	};
	int status = EXIT_BAD_INPUT;

	if (g_strv_contains((const char *const *)argv, "--live") && engine_has_guest())
		return engine_forward(argc, argv);
	if (cli_parse(&argc, &argv, "[FILE]", options, &error) &&
	    scenario_source_operand(&source, argc, argv, &error))
		status = check(&source, live, json, &error);
	scenario_source_clear(&source);
	return error ? cli_fail(error) : status;
}

ROCELAB_COMMAND(check, "check", "Find what breaks losslessness, without traffic", check_main);
