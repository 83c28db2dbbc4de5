// SPDX-License-Identifier: GPL-2.0
/* "rocelab sweep": a grid of settings and seeds, run here or elsewhere, and ranked. */

#include <unistd.h>

#include "cli/cli.h"
#include "fabric/progress.h"
#include "jobs.h"
#include "ranking.h"
#include "run/engine.h"
#include "run/files.h"
#include "run/text.h"
#include "scenario/input.h"

#define NOT_GIVEN	G_MININT
#define LISTED_ERRORS	3

struct sweep {
	struct plan_request request;
	char *maximize, *minimize, *out, *emit;
	int at_once, job;
	gboolean merge, json;

	struct goal goal;
	struct plan *plan;
	json_t **outcomes;
};

static void print_gaps(const struct sweep *sweep)
{
	u32 broken = 0, absent = 0;

	for (u32 job = 0; job < sweep->plan->n_jobs; job++) {
		const json_t *outcome = sweep->outcomes[job];
		g_autofree char *why = printable(json_text(outcome, "error"));

		absent += !outcome;
		if (outcome && !json_object_get(outcome, "result") && broken++ < LISTED_ERRORS)
			fprintf(stderr, "rocelab: job %u ended with status %.0f: %s\n", job,
				json_figure(outcome, "status"), why);
	}
	if (broken || absent)
		fprintf(stderr, "rocelab: of %u jobs, %u gave no result and %u have not been run\n",
			sweep->plan->n_jobs, broken, absent);
}

static int rank(const struct sweep *sweep, GError **error)
{
	json_auto_t *ranking = ranking_new(sweep->plan, sweep->outcomes, &sweep->goal, error);

	if (!ranking)
		return EXIT_BAD_INPUT;
	if (sweep->json)
		write_json(ranking, stdout);
	else
		ranking_print(ranking, stdout);
	output_flush(stdout, error);
	print_gaps(sweep);
	return ranking_status(ranking);
}

static bool adopt(struct sweep *sweep, struct plan *plan)
{
	sweep->plan = plan;
	sweep->outcomes = plan ? g_new0(json_t *, plan->n_jobs) : NULL;
	return plan;
}

/* A run that fails its assertions is still a job well done. */
static int run_one(struct sweep *sweep, const char *directory, GError **error)
{
	u32 job = sweep->job;

	if (!adopt(sweep, plan_read(directory, error)))
		return EXIT_BAD_INPUT;
	if (job >= sweep->plan->n_jobs)
		fail_at(error, directory, 0, "the jobs go from 0 to %u", sweep->plan->n_jobs - 1);
	if (*error || !job_read(sweep->plan, directory, job, &sweep->outcomes[job], error) ||
	    !jobs_run(sweep->plan, directory, sweep->outcomes, job, job + 1, 1, error))
		return EXIT_BAD_INPUT;
	if (json_object_get(sweep->outcomes[job], "result"))
		return EXIT_FINE;
	fprintf(stderr, "%s\n", json_text(sweep->outcomes[job], "error"));
	return EXIT_CANNOT_RUN;
}

static int merge(struct sweep *sweep, char **directories, GError **error)
{
	if (!adopt(sweep, plan_read(directories[0], error)))
		return EXIT_BAD_INPUT;
	for (char **directory = directories; *directory && !*error; directory++) {
		AUTO_FREE(plan) plan = plan_read(*directory, error);

		if (plan && strcmp(plan->id, sweep->plan->id))
			fail_at(error, *directory, 0, "this is not the same sweep as %s",
				directories[0]);
		else if (plan)
			jobs_read(plan, *directory, sweep->outcomes, error);
	}
	return *error ? EXIT_BAD_INPUT : rank(sweep, error);
}

static int start(struct sweep *sweep, GError **error)
{
	const char *out = sweep->out;
	struct plan *plan = plan_new(&sweep->request, error);

	if (!adopt(sweep, plan))
		return EXIT_BAD_INPUT;
	if (out && !(plan_store(plan, out, error) && jobs_read(plan, out, sweep->outcomes, error)))
		return EXIT_BAD_INPUT;
	if (sweep->emit)
		return jobs_emit(plan, out, sweep->outcomes, sweep->emit, error) ? EXIT_FINE :
										   EXIT_BAD_INPUT;
	/* Runs in real time would make each other late. */
	if (sweep->at_once == NOT_GIVEN)
		sweep->at_once = strcmp(plan->engine, "sim") ? 1 : (int)g_get_num_processors();
	progress_enable(isatty(STDERR_FILENO));
	return jobs_run(plan, out, sweep->outcomes, 0, plan->n_jobs, sweep->at_once, error) ?
	       rank(sweep, error) : EXIT_BAD_INPUT;
}

static bool makes_plan(const struct sweep *sweep)
{
	const struct plan_request *request = &sweep->request;
	const struct scenario_source *source = &request->source;

	return request->axes || request->seeds || request->engine || source->sets ||
	       source->asserts || source->topology || source->flows || source->config ||
	       sweep->out || sweep->emit || sweep->at_once != NOT_GIVEN;
}

static bool check(const struct sweep *sweep, int operands, GError **error)
{
	bool one_job = sweep->job != NOT_GIVEN;
	bool ranks = sweep->maximize || sweep->minimize || sweep->json;

	if ((sweep->merge || one_job) &&
	    (makes_plan(sweep) || !operands || (sweep->merge && one_job)))
		fail_at(error, NULL, 0,
			"--merge and --job each take a sweep's directory, and no settings");
	if (operands > 1 && !sweep->merge)
		fail_at(error, NULL, 0, "sweep takes one scenario");
	if (sweep->maximize && sweep->minimize)
		fail_at(error, NULL, 0, "give either --maximize or --minimize");
	if (ranks && (one_job || sweep->emit))
		fail_at(error, NULL, 0,
			"nothing is ranked yet: give --maximize, --minimize or --json to --merge");
	if (sweep->at_once != NOT_GIVEN && (sweep->at_once < 1 || sweep->emit))
		fail_at(error, NULL, 0,
			"--jobs takes a number above 0, and does not go with --emit");
	if (sweep->emit && jobs_check_format(sweep->emit, error) && !sweep->out)
		fail_at(error, NULL, 0, "--emit needs --out, for the plan and the results");
	return goal_check(&sweep->goal, error);
}

static void clear(struct sweep *sweep)
{
	for (u32 job = 0; sweep->plan && job < sweep->plan->n_jobs; job++)
		json_decref(sweep->outcomes[job]);
	g_free(sweep->outcomes);
	g_clear_pointer(&sweep->plan, plan_free);
	scenario_source_clear(&sweep->request.source);
	g_strfreev(sweep->request.axes);
	g_free(sweep->request.seeds);
	g_free(sweep->request.engine);
	g_free(sweep->maximize);
	g_free(sweep->minimize);
	g_free(sweep->out);
	g_free(sweep->emit);
}

static int dispatch(struct sweep *sweep, int argc, char **argv, GError **error)
{
	sweep->goal.figure = sweep->minimize ?: sweep->maximize ?: "goodput_bps";
	sweep->goal.lowest = sweep->minimize;
	if (!check(sweep, argc - 1, error))
		return EXIT_BAD_INPUT;
	if (sweep->merge)
		return merge(sweep, argv + 1, error);
	if (sweep->job != NOT_GIVEN)
		return run_one(sweep, argv[1], error);
	sweep->request.source.scenario = argc > 1 ? argv[1] : NULL;
	return start(sweep, error);
}

static int sweep_main(int argc, char **argv)
{
	struct sweep sweep = { .at_once = NOT_GIVEN, .job = NOT_GIVEN };
	const GOptionEntry entries[] = {
		{ "vary", 0, 0, G_OPTION_ARG_STRING_ARRAY, &sweep.request.axes,
		  "Try each of these values of a key that --set takes", "KEY=A,B..." },
		{ "seeds", 0, 0, G_OPTION_ARG_STRING, &sweep.request.seeds,
		  "Run each point with this many seeds, or with these", "N|FIRST-LAST" },
		{ "maximize", 0, 0, G_OPTION_ARG_STRING, &sweep.maximize,
		  "Rank by this figure, highest first (default: goodput_bps)", "FIGURE" },
		{ "minimize", 0, 0, G_OPTION_ARG_STRING, &sweep.minimize,
		  "Rank by this figure, lowest first", "FIGURE" },
		{ "assert", 0, 0, G_OPTION_ARG_STRING_ARRAY, &sweep.request.source.asserts,
		  "Rank last the points where this does not hold", "EXPR" },
		SCENARIO_OPTIONS(&sweep.request.source),
		ENGINE_OPTION(&sweep.request.engine),
		{ "jobs", 0, 0, G_OPTION_ARG_INT, &sweep.at_once,
		  "Run this many at once (default: one for each core)", "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &sweep.json, "Print the ranking as JSON", NULL },
		{ "out", 0, 0, G_OPTION_ARG_FILENAME, &sweep.out,
		  "Keep the results, and go on from those that are there", "DIR" },
		{ "emit", 0, 0, G_OPTION_ARG_STRING, &sweep.emit,
		  "Run nothing, and print jobs for other machines", "parallel|slurm" },
		{ "job", 0, 0, G_OPTION_ARG_INT, &sweep.job, "Run one job of the sweep in DIR",
		  "N" },
		{ "merge", 0, 0, G_OPTION_ARG_NONE, &sweep.merge, "Rank the results in each DIR",
		  NULL },
		{}
	};
	g_autoptr(GError) error = NULL;
	int status = EXIT_BAD_INPUT;

	if (cli_parse(&argc, &argv, "SCENARIO | DIR...", entries, &error))
		status = dispatch(&sweep, argc, argv, &error);
	clear(&sweep);
	return error ? cli_fail(error) : status;
}

ROCELAB_COMMAND(sweep, "sweep", "Run a grid of settings and seeds, and rank them", sweep_main);
