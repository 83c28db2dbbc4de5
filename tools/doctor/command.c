// SPDX-License-Identifier: GPL-2.0
/* rocelab doctor: which engines this machine can run, and what is missing. */

#include <unistd.h>

#include "cli/cli.h"
#include "doctor.h"
#include "run/engine.h"
#include "run/members.h"

#define DOCTOR_VERSION	1
#define RXE_PROVIDER	"/etc/libibverbs.d/rxe.driver"

static const struct examination {
	const char *engine;
	void (*examine)(struct verdict *verdict);
} examinations[] = {
	{ "sim", examine_sim },
	{ "vm", examine_vm },
	{ "host", examine_host },
};

void verdict_add(json_t *list, const char *kind, const char *fix, const char *format, ...)
{
	g_autofree char *raw = NULL, *message = NULL;
	va_list values;

	va_start(values, format);
	raw = g_strdup_vprintf(format, values);
	va_end(values);
	message = g_utf8_make_valid(raw, -1);
	json_array_append_new(list, json_pack("{s:s, s:s, s:s?}", "kind", kind,
					      "message", message, "fix", fix));
}

static json_t *examine(const struct examination *examination)
{
	struct verdict verdict = { json_array(), json_array() };

	examination->examine(&verdict);
	if (access(RXE_PROVIDER, R_OK))
		verdict_add(verdict.missing, "provider", "install ibverbs-providers",
			    "libibverbs has no driver for rxe");
	return json_pack("{ss sb so so}", "name", examination->engine,
			 "usable", !json_array_size(verdict.missing),
			 "missing", verdict.missing, "notes", verdict.notes);
}

static json_t *examine_report_tools(void)
{
	static const struct {
		const char *program, *fix, *draws;
	} tools[] = {
		{ "dot", "install graphviz", "the fabric" },
		{ "gnuplot", "install gnuplot-nox", "plots" },
	};
	json_t *notes = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
		g_autofree char *path = g_find_program_in_path(tools[i].program);

		if (!path)
			verdict_add(notes, tools[i].program, tools[i].fix,
				    "without %s, reports do not show %s", tools[i].program,
				    tools[i].draws);
	}
	return notes;
}

static void print_list(const json_t *list, const char *label)
{
	const json_t *item;
	size_t i;

	json_array_foreach(list, i, item) {
		printf("%s: %s\n", label, json_text(item, "message"));
		if (*json_text(item, "fix"))
			printf("%*s: %s\n", (int)strlen(label), "fix", json_text(item, "fix"));
	}
}

static void print_text(const json_t *report)
{
	const json_t *engine;
	size_t i;

	json_array_foreach(json_object_get(report, "engines"), i, engine) {
		printf("%s: %s\n", json_text(engine, "name"),
		       json_is_true(json_object_get(engine, "usable")) ? "ready" : "cannot run");
		print_list(json_object_get(engine, "missing"), "  missing");
		print_list(json_object_get(engine, "notes"), "     note");
	}
	print_list(json_object_get(report, "notes"), "note");
}

/* All the @named engines must be usable; with none named, any one will do. */
static int doctor(const char *const *named, bool json)
{
	json_t *engines = json_array();
	json_auto_t *report = json_pack("{si so so}", "version", DOCTOR_VERSION,
					"engines", engines, "notes", examine_report_tools());
	size_t usable = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(examinations); i++) {
		json_t *engine;

		if (named && !g_strv_contains(named, examinations[i].engine))
			continue;
		engine = examine(&examinations[i]);
		usable += json_is_true(json_object_get(engine, "usable"));
		json_array_append_new(engines, engine);
	}

	if (json) {
		json_dumpf(report, stdout, JSON_INDENT(2));
		putchar('\n');
	} else {
		print_text(report);
	}
	return usable >= (named ? json_array_size(engines) : 1) ? EXIT_FINE : EXIT_CANNOT_RUN;
}

static int doctor_main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) named = NULL;
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the verdicts as JSON", NULL },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &named, NULL, NULL },
		{}
	};

	if (!cli_parse(&argc, &argv, "[ENGINE...]", options, &error))
		return cli_fail(error);
	for (char **name = named; name && *name; name++)
		if (!engine_choose(*name, &error))
			return cli_fail(error);
	return doctor((const char *const *)named, json);
}

ROCELAB_COMMAND(doctor, "doctor", "Say which engines this machine can run, and what is missing",
		doctor_main);
