// SPDX-License-Identifier: GPL-2.0
/*
 * "rocelab run". The experiment takes place in the engine's kernel and leaves its
 * result in a file. It is judged and printed out here.
 */

#include <sys/resource.h>
#include <unistd.h>

#include "cli/cli.h"
#include "engine.h"
#include "experiment.h"
#include "fabric/progress.h"
#include "files.h"
#include "guest/guest.h"
#include "report/report.h"
#include "scenario/assertion.h"
#include "scenario/variants.h"
#include "telemetry/observer.h"
#include "text.h"
#include "variants.h"

#define DEFAULT_TIMEOUT_S (24 * 60 * 60)
#define NOT_GIVEN G_MAXDOUBLE

struct run_options {
	struct scenario_source source;
	char *engine, *out, *fct;
	gboolean json;
	double timeout_s;
	struct observer *observer;
};

/* The guest's half: "rocelab experiment DIRECTORY", where the scenario is waiting. */
static int experiment_main(int argc, char **argv)
{
	struct telemetry_request telemetry = TELEMETRY_REQUEST_INIT;
	gboolean keep = FALSE, progress = FALSE;
	const GOptionEntry entries[] = {
		{ "keep", 0, 0, G_OPTION_ARG_NONE, &keep, "Write every file", NULL },
		{ "progress", 0, 0, G_OPTION_ARG_NONE, &progress, "Show progress", NULL },
		{ "sample", 0, 0, G_OPTION_ARG_FILENAME, &telemetry.directory,
		  "Write telemetry there", "DIR" },
		TELEMETRY_REQUEST_OPTIONS(&telemetry),
		{}
	};
	struct scenario_source source = {};
	g_autoptr(GError) error = NULL;
	g_autofree char *path = NULL;
	json_auto_t *result = NULL;

	AUTO_FREE(scenario) scenario = NULL;

	if (!cli_parse(&argc, &argv, "DIRECTORY", entries, &error))
		return cli_fail(error);
	if (argc != 2 || !g_getenv(GUEST_ENGINE_VARIABLE))
		return EXIT_BAD_INPUT;
	progress_enable(progress);
	path = g_build_filename(argv[1], SCENARIO_FILE, NULL);
	source.scenario = path;
	scenario = scenario_load(&source, &error);
	if (scenario)
		result = experiment_run(scenario, keep ? argv[1] : NULL, &telemetry, true, &error);
	telemetry_request_clear(&telemetry);
	if (!result || !file_write(argv[1], RESULT_FILE, write_json, result, &error))
		return cli_fail(error);
	return EXIT_FINE;
}

ROCELAB_COMMAND(experiment, "experiment", NULL, experiment_main);

static bool shows_progress(const struct run_options *options)
{
	return isatty(STDERR_FILENO) && !options->observer->watch &&
	       !(observer_takes_stdout(options->observer) && isatty(STDOUT_FILENO));
}

/* The guest has said why if this fails without an @error; @status is then its own. */
static json_t *run_in_guest(const struct scenario *scenario, const struct run_options *options,
			    const char *engine, const char *directory, int *status, GError **error)
{
	g_autofree char *path = g_build_filename(directory, RESULT_FILE, NULL);
	g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(0, g_free, TRUE);
	const char *const writable[] = { directory, NULL };
	/* Only the user's own programs can need a NIC's queues for management datagrams. */
	const char *const lean[] = { "ib_core.recv_queue_size=64", "ib_core.send_queue_size=64", NULL };
	const struct guest_options guest = {
		.engine = engine,
		.memory = engine_memory(scenario, traffic_memory(scenario)),
		.timeout_s = options->timeout_s == NOT_GIVEN ? DEFAULT_TIMEOUT_S : options->timeout_s,
		.writable = writable,
		.kernel_args = scenario->n_commands ? NULL : lean,
	};
	json_error_t problem;
	json_t *result;

	g_ptr_array_add(argv, cli_own_file("rocelab"));
	g_ptr_array_add(argv, g_strdup("experiment"));
	g_ptr_array_add(argv, g_strdup(directory));
	if (options->out)
		g_ptr_array_add(argv, g_strdup("--keep"));
	if (shows_progress(options))
		g_ptr_array_add(argv, g_strdup("--progress"));
	telemetry_request_words(&options->observer->request, argv);
	*status = guest_run(&guest, (const char *const *)argv->pdata, error);
	if (*status)
		return NULL;

	result = json_load_file(path, 0, &problem);
	if (!result)
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN, "%s: %s", path, problem.text);
	return result;
}

/* What an earlier run left there must not pass for this one's. */
static char *prepare_out(const char *out, GError **error)
{
	static const char *const files[] = { RESULT_FILE, FABRIC_FILE, FCT_FILE, TELEMETRY_FILE,
					     REPORT_FILE };
	char *directory = g_mkdir_with_parents(out, 0777) ? NULL : realpath(out, NULL);

	if (!directory) {
		system_fail(error, "cannot create %s", out);
		return NULL;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *path = g_build_filename(out, files[i], NULL);

		unlink(path);
	}
	return directory;
}

static json_t *obtain_result(const struct scenario *scenario, const struct run_options *options,
			     const char *engine, int *status, GError **error)
{
	g_autofree char *directory = NULL, *yaml = NULL;

	if (engine_is_host(engine) && options->timeout_s != NOT_GIVEN) {
		g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT,
			    "--timeout is for a guest; on the host engine, use --set timeout=TIME");
		return NULL;
	}
	if (!observer_check(options->observer, scenario, options->out, error))
		return NULL;
	if (options->out || !engine_is_host(engine) || observer_follows(options->observer)) {
		directory = options->out ? prepare_out(options->out, error) :
					   g_strdup(scratch_directory(error));
		yaml = scenario_to_yaml(scenario);
		if (!directory || !file_write(directory, SCENARIO_FILE, write_text, yaml, error))
			return NULL;
	}
	if (!observer_start(options->observer, directory, options->out, error))
		return NULL;
	if (!engine_is_host(engine))
		return run_in_guest(scenario, options, engine, directory, status, error);
	progress_enable(shows_progress(options));
	return experiment_run(scenario, options->out ? directory : NULL,
			      &options->observer->request, false, error);
}

static double cpu_seconds(const struct rusage *usage)
{
	return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
	       (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

static json_t *cost_since(gint64 start_us)
{
	struct rusage own, guest;

	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &guest);
	return json_pack("{sf sf sI}", "wall_s", (double)(g_get_monotonic_time() - start_us) / 1e6,
			 "cpu_s", cpu_seconds(&own) + cpu_seconds(&guest),
			 "peak_memory_bytes", (json_int_t)(own.ru_maxrss + guest.ru_maxrss) * 1024);
}

/* A name that the result lacks is a failure, so that a long run's figures are still printed. */
static int judge_assertions(const struct scenario *scenario, json_t *result)
{
	json_t *verdicts = json_array();
	json_t *failures = json_object_get(result, "failures");
	bool flows_failed = json_array_size(failures), mistaken = false, all_hold = true;

	for (u32 i = 0; i < scenario->n_assertions; i++) {
		const struct assertion *assertion = scenario->assertions[i];
		g_autoptr(GError) error = NULL;
		double value;
		bool holds;

		if (!assertion_evaluate(assertion, result, &holds, &value, &error)) {
			json_array_append_new(failures, json_string(error->message));
			mistaken = true;
			continue;
		}
		all_hold &= holds;
		json_array_append_new(verdicts, json_pack("{ss sb sf}", "text",
							  assertion_text(assertion), "holds", holds,
							  "value", value));
	}
	json_object_set_new(result, "assertions", verdicts);
	if (mistaken && !flows_failed)
		return EXIT_BAD_INPUT;
	return flows_failed || !all_hold ? EXIT_FINDINGS : EXIT_FINE;
}

static int judge(const struct scenario *scenario, json_t *result)
{
	int status = judge_assertions(scenario, result);

	if (!json_is_true(json_object_get(json_object_get(result, "lateness"), "trusted")))
		return EXIT_CANNOT_RUN;
	return status;
}

struct completions {
	const struct scenario *scenario;
	const json_t *flows;
};

static bool write_fct(const void *data, FILE *out)
{
	const struct completions *completions = data;
	json_int_t start, fct, ideal;
	const char *status;
	json_t *flow;
	size_t i;

	json_array_foreach(completions->flows, i, flow)
		if (!json_unpack(flow, "{ss sI sI sI}", "status", &status, "start_ns", &start,
				 "fct_ns", &fct, "ideal_ns", &ideal) && !strcmp(status, "done"))
			ns3_write_fct(out, completions->scenario, i, start, fct, ideal);
	return !ferror(out);
}

static bool save(const struct scenario *scenario, const struct run_options *options,
		 const json_t *result, GError **error)
{
	const struct completions completions = { scenario, json_object_get(result, "flows") };

	if (options->fct && !file_write(NULL, options->fct, write_fct, &completions, error))
		return false;
	return !options->out ||
	       (file_write(options->out, RESULT_FILE, write_json, result, error) &&
		file_write(options->out, FCT_FILE, write_fct, &completions, error) &&
		report_write(options->out, result, error));
}

static void print_messages(const json_t *result, const char *list, const char *label)
{
	const json_t *message;
	size_t i;

	json_array_foreach(json_object_get(result, list), i, message)
		fprintf(stderr, "rocelab: %s%s\n", label, json_string_value(message));
}

static bool print(const json_t *result, const struct run_options *options, GError **error)
{
	FILE *out = observer_takes_stdout(options->observer) ? stderr : stdout;

	if (options->json) {
		write_json(result, out);
	} else {
		result_print(result, out);
		variants_print(result, out);
	}
	if (!output_flush(out, error))
		return false;
	print_messages(result, "notes", "note: ");
	print_messages(result, "failures", "");
	return true;
}

/*
 * Returns the worst status. An error, which may be a Ctrl-C, ends the series but keeps what has run.
 * Files and telemetry are of the scenario itself only.
 */
static int run_variants(const GPtrArray *variants, const struct run_options *options,
			const char *engine, json_t *result)
{
	struct observer observer = OBSERVER_INIT;
	const struct run_options plain = { .timeout_s = options->timeout_s, .observer = &observer };
	int worst = EXIT_FINE;
	bool stopped = false;

	for (guint i = 0; i < variants->len && !stopped; i++) {
		const struct scenario *variant = variants->pdata[i];
		g_autoptr(GError) error = NULL;
		int status = EXIT_FINE;
		json_auto_t *outcome = obtain_result(variant, &plain, engine, &status, &error);

		if (outcome) {
			status = judge(variant, outcome);
			variants_add(result, outcome);
		} else {
			variants_add_failure(result, variant->name, "it could not be run");
		}
		stopped = error;
		if (error)
			status = cli_fail(error);
		worst = MAX(worst, status);
	}
	observer_clear(&observer);
	return worst;
}

static int run(const struct run_options *options)
{
	gint64 start_us = g_get_monotonic_time();
	g_autoptr(GError) error = NULL;
	const char *engine = engine_choose(options->engine, &error);
	json_auto_t *result = NULL;
	g_autoptr(GPtrArray) variants = NULL;
	int status = EXIT_FINE, others;
	bool followed, saved;

	AUTO_FREE(scenario) scenario = engine ? scenario_load(&options->source, &error) : NULL;

	variants = scenario ? variants_build(scenario, &error) : NULL;
	if (!variants)
		return cli_fail(error);
	result = obtain_result(scenario, options, engine, &status, &error);
	followed = follower_finish(&options->observer->follower);
	if (!result)
		return error ? cli_fail(error) : status;

	json_object_set_new(result, "engine", json_string(engine));
	json_object_set_new(result, "cost", cost_since(start_us));
	status = judge(scenario, result);
	others = run_variants(variants, options, engine, result);
	status = MAX(status, others);

	/* The files first: a reader that stops early, such as "head", ends this process. */
	saved = save(scenario, options, result, &error);
	if (!print(result, options, saved ? &error : NULL) || !saved)
		return cli_fail(error);
	return followed ? status : EXIT_BAD_INPUT;
}

static int run_main(int argc, char **argv)
{
	struct observer observer = OBSERVER_INIT;
	struct run_options options = { .timeout_s = NOT_GIVEN, .observer = &observer };
	const GOptionEntry entries[] = {
		SCENARIO_OPTIONS(&options.source),
		{ "assert", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.source.asserts,
		  "Exit 1 unless this holds, such as 'drops == 0'", "EXPR" },
		ENGINE_OPTION(&options.engine),
		{ "json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the result as JSON", NULL },
		{ "out", 0, 0, G_OPTION_ARG_FILENAME, &options.out,
		  "Keep the result, the counters, the telemetry and a report", "DIR" },
		{ "fct", 0, 0, G_OPTION_ARG_FILENAME, &options.fct,
		  "Write completion times in ns-3's format", "FILE" },
		{ "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.timeout_s,
		  "Give up on the guest after this long (default: a day)", "SECONDS" },
		OBSERVER_OPTIONS(&observer),
		{}
	};
	g_autoptr(GError) error = NULL;
	int status;

	if (!cli_parse(&argc, &argv, "SCENARIO", entries, &error) ||
	    !scenario_source_operand(&options.source, argc, argv, &error))
		return cli_fail(error);
	if (!(options.timeout_s > 0)) {
		fputs("rocelab: --timeout must be above 0\n", stderr);
		return EXIT_BAD_INPUT;
	}
	status = run(&options);

	scenario_source_clear(&options.source);
	observer_clear(&observer);
	g_free(options.engine);
	g_free(options.out);
	g_free(options.fct);
	return status;
}

ROCELAB_COMMAND(run, "run", "Build a fabric, run its traffic and report", run_main);
