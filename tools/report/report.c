// SPDX-License-Identifier: GPL-2.0

#include "cli/cli.h"
#include "report.h"
#include "run/files.h"
#include "run/members.h"
#include "scenario/input.h"
#include "sections.h"
#include "telemetry/telemetry.h"

bool report_write(const char *directory, const json_t *result, GError **error)
{
	g_autofree char *telemetry = g_build_filename(directory, TELEMETRY_FILE, NULL);
	g_autoptr(GString) page = g_string_new(NULL);

	AUTO_FREE(stored_run) run = stored_run_read(directory, error);
	AUTO_FREE(diagnosis) diagnosis = run ? diagnose(run->snapshot) : NULL;

	if (!diagnosis)
		return false;
	page_begin(page, json_text(result, "scenario"));
	report_summary(page, result);
	report_verdicts(page, result);
	report_findings(page, diagnosis->findings);
	if (json_object_get(result, "stages") && diagnosis->findings->list->len)
		html(page, "<p class=aside>%s</p>\n",
		     "These come from the whole run's counters, so a stage may have mended some.");
	report_fabric(page, run->snapshot, diagnosis);
	if (!report_timeline(page, telemetry, result, error))
		return false;
	report_completions(page, result);
	report_jobs(page, result);
	return file_write(directory, REPORT_FILE, write_text, page->str, error);
}

static int report_main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	json_auto_t *result = NULL;

	if (cli_parse(&argc, &argv, "DIR", NULL, &error) && argc != 2)
		fail_at(&error, NULL, 0, "report takes the directory of a \"run --out\"");
	if (!error)
		result = result_read(argv[1], &error);
	return result && report_write(argv[1], result, &error) ? EXIT_FINE : cli_fail(error);
}

ROCELAB_COMMAND(report, "report", "Write the " REPORT_FILE " of a run again", report_main);
