// SPDX-License-Identifier: GPL-2.0

#include "cli/cli.h"
#include "ranking.h"
#include "run/statistics.h"
#include "run/text.h"
#include "scenario/assertion.h"
#include "scenario/input.h"

/* Shown beside the goal, as means over the seeds. */
static const char *const companions[] = { "drops", "pfc_xoff", "jain" };

/* An assertion gives the value of its left side. */
static struct assertion *probe_for(const char *figure, GError **error)
{
	g_autofree char *text = g_strconcat(figure, " >= 0", NULL);
	g_autoptr(GError) unused = NULL;
	struct assertion *probe = assertion_parse(text, &unused);

	if (!probe)
		fail_at(error, NULL, 0, "\"%s\" is not the name of a figure, such as fct_ns.p99",
			figure);
	return probe;
}

bool goal_check(const struct goal *goal, GError **error)
{
	struct assertion *probe = probe_for(goal->figure, error);

	g_clear_pointer(&probe, assertion_free);
	return !*error;
}

struct judge {
	const struct plan *plan;
	json_t *const *outcomes;
	struct assertion *probe;
	u32 found;			/* runs that have the figure */
	GError *absence;		/* why the first without it has none */
};

static json_t *run_json(struct judge *judge, u32 job, GArray *values)
{
	const json_t *outcome = judge->outcomes[job], *result = json_object_get(outcome, "result");
	json_t *run = json_pack("{si sI sO? sO* sO*}", "job", job,
				"seed", (json_int_t)job_seed(judge->plan, job),
				"status", json_object_get(outcome, "status"),
				"error", json_object_get(outcome, "error"),
				"summary", json_object_get(result, "summary"));
	g_autoptr(GError) absence = NULL;
	double value;
	bool unused;

	if (result && assertion_evaluate(judge->probe, result, &unused, &value, &absence)) {
		json_object_set_new(run, "value", json_real(value));
		g_array_append_val(values, value);
		judge->found++;
	} else if (!judge->absence) {
		judge->absence = g_steal_pointer(&absence);
	}
	return run;
}

static json_t *point_json(struct judge *judge, u32 index)
{
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
	u32 n = judge->plan->n_seeds, passed = 0;
	json_t *runs = json_array(), *point;

	for (u32 job = index * n; job < (index + 1) * n; job++) {
		json_t *run = run_json(judge, job, values);

		passed += json_object_get(run, "value") && json_figure(run, "status") == EXIT_FINE;
		json_array_append_new(runs, run);
	}
	point = json_pack("{so si}", "settings", plan_point(judge->plan, index), "passed", passed);
	if (values->len) {
		samples_sort(values);
		json_object_update_new(point, json_pack("{sf sf sf}", "mean", samples_mean(values),
							"min", samples_percentile(values, 0),
							"max", samples_percentile(values, 100)));
	}
	json_object_set_new(point, "runs", runs);
	return point;
}

/* A good figure is worth nothing from a run that failed. */
static int best_first(const void *a, const void *b, void *data)
{
	const json_t *left = *(json_t *const *)a, *right = *(json_t *const *)b;
	const struct goal *goal = data;
	double ahead = json_figure(left, "passed") - json_figure(right, "passed");

	if (!ahead)
		ahead = !!json_object_get(left, "mean") - !!json_object_get(right, "mean");
	if (!ahead)
		ahead = (json_figure(left, "mean") - json_figure(right, "mean")) *
			(goal->lowest ? -1 : 1);
	return (ahead < 0) - (ahead > 0);
}

json_t *ranking_new(const struct plan *plan, json_t *const *outcomes, const struct goal *goal,
		    GError **error)
{
	struct judge judge = {
		.plan = plan, .outcomes = outcomes, .probe = probe_for(goal->figure, error),
	};
	g_autoptr(GPtrArray) points = g_ptr_array_new();
	json_auto_t *ranked = json_array();
	u32 missing = 0;

	if (!judge.probe)
		return NULL;
	for (u32 i = 0; i < plan->n_points; i++)
		g_ptr_array_add(points, point_json(&judge, i));
	g_ptr_array_sort_with_data(points, best_first, (void *)goal);
	for (u32 i = 0; i < plan->n_points; i++)
		json_array_append_new(ranked, points->pdata[i]);
	for (u32 job = 0; job < plan->n_jobs; job++)
		missing += !json_object_get(outcomes[job], "result");

	if (!judge.found && judge.absence)
		fail_at(error, NULL, 0, "cannot rank: %s", judge.absence->message);
	g_clear_error(&judge.absence);
	assertion_free(judge.probe);
	if (*error)
		return NULL;
	return json_pack("{si, ss, si, si, sO}", "version", SWEEP_VERSION,
			 goal->lowest ? "minimize" : "maximize", goal->figure,
			 "seeds", plan->n_seeds, "missing", missing, "points", ranked);
}

int ranking_status(const json_t *ranking)
{
	const json_t *best = json_array_get(json_object_get(ranking, "points"), 0);

	if (json_figure(ranking, "missing"))
		return EXIT_CANNOT_RUN;
	return json_figure(best, "passed") == json_figure(ranking, "seeds") ? EXIT_FINE :
									      EXIT_FINDINGS;
}

static char *figure_cell(const char *name, const json_t *value)
{
	return g_strdup(value ? figure_named(name, json_number_value(value)).text : "-");
}

static char *companion_cell(const json_t *runs, const char *name)
{
	double sum = 0, n = 0;
	const json_t *run;
	size_t i;

	json_array_foreach(runs, i, run) {
		const json_t *value = json_object_get(json_object_get(run, "summary"), name);

		sum += json_number_value(value);
		n += !!value;
	}
	return g_strdup(n ? figure_named(name, sum / n).text : "-");
}

/* Each column's title goes in @row when @as_titles. */
static GPtrArray *row_of(const json_t *point, size_t rank, const char *figure, bool as_titles)
{
	static const char *const spread[] = { "mean", "min", "max" };
	const json_t *runs = json_object_get(point, "runs");
	GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
	const char *key;
	json_t *value;

	g_ptr_array_add(row, as_titles ? g_strdup("#") : g_strdup_printf("%zu", rank));
	json_object_foreach(json_object_get(point, "settings"), key, value)
		g_ptr_array_add(row, printable(as_titles ? key : json_string_value(value)));
	for (size_t i = 0; i < (json_array_size(runs) > 1 ? G_N_ELEMENTS(spread) : 1); i++)
		g_ptr_array_add(row, as_titles ? printable(i ? spread[i] : figure) :
				     figure_cell(figure, json_object_get(point, spread[i])));
	for (size_t i = 0; i < G_N_ELEMENTS(companions); i++)
		if (strcmp(companions[i], figure))
			g_ptr_array_add(row, as_titles ? g_strdup(companions[i]) :
					     companion_cell(runs, companions[i]));
	g_ptr_array_add(row, as_titles ? g_strdup("passed") :
			     g_strdup_printf("%.0f of %zu", json_figure(point, "passed"),
					     json_array_size(runs)));
	return row;
}

void ranking_print(const json_t *ranking, FILE *out)
{
	const char *figure = json_text(ranking, json_object_get(ranking, "minimize") ? "minimize" :
										       "maximize");
	g_autoptr(GPtrArray) rows = g_ptr_array_new_full(0, (GDestroyNotify)g_ptr_array_unref);
	const json_t *points = json_object_get(ranking, "points"), *point;
	size_t i;

	g_ptr_array_add(rows, row_of(json_array_get(points, 0), 0, figure, true));
	json_array_foreach(points, i, point)
		g_ptr_array_add(rows, row_of(point, i + 1, figure, false));
	print_table(rows, out);
}
