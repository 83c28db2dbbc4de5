// SPDX-License-Identifier: GPL-2.0

#include "rehearse.h"
#include "run/text.h"

static void print_figures(const json_t *figures, FILE *out)
{
	const json_t *summary = json_object_get(figures, "summary");

	fprintf(out, "    %s, %.0f drops, %.0f pauses, %.0f marks, peak queue %s\n",
		figure_rate(json_figure(summary, "goodput_bps")).text,
		json_figure(summary, "drops"), json_figure(summary, "pfc_xoff"),
		json_figure(summary, "ecn_marked"),
		figure_size(json_figure(summary, "queue_peak")).text);
	print_verdicts(json_object_get(figures, "criteria"), "    ", out);
}

void stages_print(const json_t *stages, FILE *out)
{
	const json_t *stage;
	size_t i;

	if (json_array_size(stages))
		fputs("\nStages\n", out);
	json_array_foreach(stages, i, stage) {
		g_autofree char *name = printable(json_text(stage, "name"));

		fprintf(out, "  %s, %s to %s: %s\n", name,
			figure_time(json_figure(stage, "start_ns")).text,
			figure_time(json_figure(stage, "end_ns")).text, json_text(stage, "status"));
		if (json_object_get(stage, "summary"))
			print_figures(stage, out);
		if (json_object_get(stage, "after_rollback")) {
			fputs("  after the rollback\n", out);
			print_figures(json_object_get(stage, "after_rollback"), out);
		}
	}
}
