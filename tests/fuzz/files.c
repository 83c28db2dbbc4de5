// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer's target for scenarios and every imported format. Form feeds cut an input into the
 * operand, --topology, --config, --flows and lines for --set. An empty part is not given.
 *
 * An input must be refused with a reason, or give a scenario whose YAML builds the same fabric.
 */

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/check.h"
#include "cli/cli.h"
#include "import/import.h"
#include "scenario/variants.h"

enum part { OPERAND, TOPOLOGY, CONFIG, FLOWS, SETS, N_PARTS };

/* Larger fabrics are only loaded, or they would take all the time. */
#define SMALL_PORTS	256

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *as_file(enum part part, const char *text)
{
	static int files[N_PARTS];
	ssize_t length = (ssize_t)strlen(text);

	if (!length)
		return NULL;
	if (!files[part])
		files[part] = memfd_create("input", 0);
	if (ftruncate(files[part], length) || pwrite(files[part], text, length, 0) != length)
		g_error("cannot store the input");
	return g_strdup_printf("/proc/self/fd/%d", files[part]);
}

static void read_back(const struct scenario *scenario)
{
	g_autofree char *yaml = scenario_to_yaml(scenario), *path = as_file(OPERAND, yaml);
	const struct scenario_source source = { .scenario = path };
	g_autofree char *before = export_script(scenario), *after = NULL;
	g_autoptr(GError) error = NULL;

	AUTO_FREE(scenario) again = import_load(&source, NULL, &error);

	if (!again)
		g_error("our own output is refused: %s\n%s", error->message, yaml);
	after = export_script(again);
	g_assert_cmpstr(before, ==, after);
	g_assert_cmpuint(scenario->n_flows, ==, again->n_flows);
	g_assert_cmpuint(scenario->n_changes, ==, again->n_changes);
}

static void use(const struct scenario *scenario)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) variants = variants_build(scenario, &error);

	AUTO_FREE(findings) findings = findings_new(scenario);

	check_fabric(scenario, findings);
	check_impairments(scenario, findings);
	g_free(export_dot(scenario));
	read_back(scenario);
}

static void load(const char *const *parts)
{
	g_autofree char *operand = as_file(OPERAND, parts[OPERAND]);
	struct scenario_source source = {
		.scenario = operand,
		.topology = as_file(TOPOLOGY, parts[TOPOLOGY]),
		.config = as_file(CONFIG, parts[CONFIG]),
		.flows = as_file(FLOWS, parts[FLOWS]),
		.sets = g_strsplit(parts[SETS], "\n", -1),
		.only_inspected = true,
	};
	json_auto_t *summary = json_object();
	g_autoptr(GError) error = NULL;

	AUTO_FREE(scenario) scenario = import_load(&source, summary, &error);

	scenario_source_clear(&source);
	g_assert_true(!scenario != !error);
	if (error)
		g_assert_cmpint(error->code, ==, EXIT_BAD_INPUT);
	else if (scenario->n_ports <= SMALL_PORTS)
		use(scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_auto(GStrv) given = g_strsplit(text ?: "", "\f", N_PARTS);
	const char *parts[N_PARTS];

	for (guint i = 0; i < N_PARTS; i++)
		parts[i] = i < g_strv_length(given) ? given[i] : "";
	load(parts);
	return 0;
}
