// SPDX-License-Identifier: GPL-2.0

#include "cli/cli.h"
#include "fabric/progress.h"
#include "jobs.h"
#include "run/child.h"
#include "run/experiment.h"
#include "run/files.h"
#include "run/text.h"
#include "scenario/input.h"

#define JOBS_DIRECTORY	"jobs"
/* Slurm's default limit on an array. */
#define SLURM_TASKS	1000

struct batch {
	const struct plan *plan;
	const char *directory;
	char *program, *scenario;
	json_t **outcomes;
	GAsyncQueue *ended;		/* job numbers, plus one */
};

static char *outcome_path(const char *directory, u32 job)
{
	return g_strdup_printf("%s/" JOBS_DIRECTORY "/%u.json", directory, job);
}

static bool has_result(const json_t *outcome)
{
	return json_object_get(outcome, "result");
}

bool job_read(const struct plan *plan, const char *directory, u32 job, json_t **outcome,
	      GError **error)
{
	g_autofree char *path = outcome_path(directory, job);

	if (has_result(*outcome) || !g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	json_decref(*outcome);
	*outcome = read_json(path, error);
	if (!*outcome)
		return false;
	return (!strcmp(json_text(*outcome, "sweep"), plan->id) &&
		json_figure(*outcome, "job") == job) ||
	       fail_at(error, path, 0, "this belongs to another sweep or job");
}

bool jobs_read(const struct plan *plan, const char *directory, json_t **outcomes, GError **error)
{
	for (u32 job = 0; job < plan->n_jobs; job++)
		if (!job_read(plan, directory, job, &outcomes[job], error))
			return false;
	return true;
}

static char **command_of(const struct batch *batch, u32 job)
{
	g_auto(GStrv) sets = plan_assignments(batch->plan, job_point(batch->plan, job));
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autofree char *seed = g_strdup_printf("seed=%u", job_seed(batch->plan, job));

	g_strv_builder_add_many(words, batch->program, "run", batch->scenario, "--json",
				"--engine", batch->plan->engine, "--set", seed,
				"--set", "variants={}", NULL);
	for (char **set = sets; *set; set++)
		g_strv_builder_add_many(words, "--set", *set, NULL);
	return g_strv_builder_end(words);
}

/* In a thread of its own. */
static void run_job(void *number, void *data)
{
	struct batch *batch = data;
	u32 job = GPOINTER_TO_UINT(number) - 1;
	g_auto(GStrv) command = command_of(batch, job);
	g_autofree char *out = NULL, *err = NULL, *message = NULL;
	g_autoptr(GError) error = NULL;
	int status = W_EXITCODE(EXIT_CANNOT_RUN, 0);
	json_t *result;

	g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, end_with_parent, NULL, &out, &err,
		     &status, &error);
	result = out ? json_loads(out, 0, NULL) : NULL;
	json_object_del(result, "flows");
	message = g_strstrip(g_utf8_make_valid(error ? error->message : err, -1));
	json_decref(batch->outcomes[job]);
	batch->outcomes[job] = json_pack("{si, ss, si, si, so*, ss*}", "version", SWEEP_VERSION,
					 "sweep", batch->plan->id, "job", job,
					 "status", child_exit_status(status), "result", result,
					 "error", result ? NULL : message);
	g_async_queue_push(batch->ended, number);
}

/* Whole or not at all, as a job may be killed while it writes. */
static bool store(const struct batch *batch, u32 job, GError **error)
{
	g_autofree char *path = outcome_path(batch->directory, job);
	g_autofree char *parent = g_path_get_dirname(path);
	char *text = json_dumps(batch->outcomes[job], JSON_COMPACT);
	bool stored = g_mkdir_with_parents(parent, 0777) ?
		      system_fail(error, "cannot create %s", parent) :
		      g_file_set_contents(path, text, -1, error);

	free(text);
	return stored;
}

static void collect(struct batch *batch, u32 n, GError **error)
{
	for (u32 done = 0; done < n && !*error; done++) {
		u32 job;

		progress_show("Sweeping", done, n);
		job = GPOINTER_TO_UINT(g_async_queue_pop(batch->ended)) - 1;
		if (batch->directory)
			store(batch, job, error);
	}
	progress_erase();
}

bool jobs_run(const struct plan *plan, const char *directory, json_t **outcomes, u32 first, u32 end,
	      u32 at_once, GError **error)
{
	const char *scratch = scratch_directory(error);
	struct batch batch = { .plan = plan, .directory = directory, .outcomes = outcomes };
	GThreadPool *pool;
	u32 n = 0;

	if (!scratch || !file_write(scratch, SCENARIO_FILE, write_text, plan->yaml, error))
		return false;
	batch.program = cli_own_file("rocelab");
	batch.scenario = g_build_filename(scratch, SCENARIO_FILE, NULL);
	batch.ended = g_async_queue_new();
	pool = g_thread_pool_new(run_job, &batch, (int)at_once, FALSE, NULL);
	for (u32 job = first; job < end; job++)
		if (!has_result(outcomes[job]))
			n += g_thread_pool_push(pool, GUINT_TO_POINTER(job + 1), NULL);
	collect(&batch, n, error);

	g_thread_pool_free(pool, TRUE, TRUE);
	g_async_queue_unref(batch.ended);
	g_free(batch.scenario);
	g_free(batch.program);
	return !*error;
}

bool jobs_check_format(const char *format, GError **error)
{
	return !strcmp(format, "parallel") || !strcmp(format, "slurm") ||
	       fail_at(error, NULL, 0, "--emit takes parallel or slurm, and not \"%s\"", format);
}

static void emit_slurm(const struct plan *plan, const char *command)
{
	u32 tasks = MIN(plan->n_jobs, SLURM_TASKS);

	printf("#!/bin/sh\n"
	       "#SBATCH --job-name=rocelab-sweep\n"
	       "#SBATCH --array=0-%u\n"
	       "#SBATCH --cpus-per-task=1\n"
	       "\n"
	       "status=0\n"
	       "for job in $(seq \"$SLURM_ARRAY_TASK_ID\" %u %u); do\n"
	       "\t%s \"$job\" || status=$?\n"
	       "done\n"
	       "exit \"$status\"\n", tasks - 1, tasks, plan->n_jobs - 1, command);
}

/* A job names only the directory: the user's own text stays in the plan, and out of any shell. */
bool jobs_emit(const struct plan *plan, const char *directory, json_t *const *outcomes,
	       const char *format, GError **error)
{
	g_autofree char *program = cli_own_file("rocelab");
	g_autofree char *quoted_program = g_shell_quote(program);
	g_autofree char *path = g_canonicalize_filename(directory, NULL);
	g_autofree char *quoted = g_shell_quote(path);
	g_autofree char *command = g_strdup_printf("%s sweep %s --job", quoted_program, quoted);

	if (strchr(command, '\n'))
		return fail_at(error, NULL, 0,
			       "a job is one line, so its paths cannot hold a line break");
	if (!strcmp(format, "slurm"))
		emit_slurm(plan, command);
	else
		for (u32 job = 0; job < plan->n_jobs; job++)
			if (!has_result(outcomes[job]))
				printf("%s %u\n", command, job);
	return output_flush(stdout, error);
}
