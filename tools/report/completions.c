// SPDX-License-Identifier: GPL-2.0
/* How the flows' completion times are distributed, job by job. */

#include "plot.h"
#include "run/members.h"
#include "run/statistics.h"
#include "sections.h"

#define MOST_STEPS 200

/* Of many samples, every few. The last is always among them. */
static void add_distribution(struct plot *plot, const char *name, GArray *samples)
{
	GArray *points = plot_add_line(plot, g_strdup(name));
	guint steps = MIN(samples->len, MOST_STEPS), below = 0;

	samples_sort(samples);
	for (guint step = 1; step <= steps; step++) {
		guint rank = (guint)((u64)step * samples->len / steps);
		double value = g_array_index(samples, double, rank - 1);
		const struct point rise[] = {
			{ value, 100.0 * below / samples->len },
			{ value, 100.0 * rank / samples->len },
		};

		g_array_append_vals(points, rise, G_N_ELEMENTS(rise));
		below = rank;
	}
}

static void add_job(struct plot *times, struct plot *slowdowns, const json_t *flows,
		    const char *name)
{
	g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
	g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
	const json_t *flow;
	size_t i;

	json_array_foreach(flows, i, flow) {
		double ns = MAX(json_figure(flow, "fct_ns"), 1), time = ns / 1e9;
		double ratio = ns / MAX(json_figure(flow, "ideal_ns"), 1);

		if (strcmp(json_text(flow, "job"), name) ||
		    strcmp(json_text(flow, "status"), "done"))
			continue;
		g_array_append_val(seconds, time);
		g_array_append_val(ratios, ratio);
	}
	if (!seconds->len)
		return;
	add_distribution(times, name, seconds);
	add_distribution(slowdowns, name, ratios);
}

void report_completions(GString *page, const json_t *result)
{
	g_autoptr(GPtrArray) plots = plots_new();
	struct plot *times = plots_add(plots, &(struct plot){
		.id = "plot-fct", .title = "Flows that took at most this long",
		.x_unit = "s", .y_unit = "%",
	});
	struct plot *slowdowns = plots_add(plots, &(struct plot){
		.id = "plot-slowdown", .title = "Slowdown: 1 is a flow alone on the fabric",
		.x_unit = "", .y_unit = "%",
	});
	const json_t *job;
	size_t i;

	/* Datagrams have no completion to wait for. */
	json_array_foreach(json_object_get(result, "jobs"), i, job)
		if (times->n_lines < MAX_LINES && json_object_get(job, "fct_ns") &&
		    !json_object_get(job, "lost_bytes"))
			add_job(times, slowdowns, json_object_get(result, "flows"),
				json_text(job, "name"));
	html(page, "<h2>Completion times</h2>\n");
	plots_draw(plots, page);
}
