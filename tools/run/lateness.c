// SPDX-License-Identifier: GPL-2.0
/* Decides whether the machine kept up with the links closely enough to trust the result. */

#include "experiment.h"

/* Of the run's time on any one link, and of any one port's frames. */
#define TOLERATED_PERCENT 5

static double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	u64 late_ns = 0, late_frames = 0, lost = 0;
	double worst = 0;
	u32 worst_port = 0;

	for (u32 i = 0; i < scenario->n_ports; i++) {
		const struct port_state *port = &experiment->last->ports[i];
		u64 ns = port->stats[TCA_LOSSLESS_STATS_LATE_NS];
		u64 frames = port->stats[TCA_LOSSLESS_STATS_LATE_FRAMES];
		double late = MAX(percent_of(ns, loop_now(experiment->loop)),
				  percent_of(frames, port_total(port, TCA_LOSSLESS_COUNTER_RX_PACKETS)));

		late_ns = MAX(late_ns, ns);
		late_frames += frames;
		lost += port->device_drops;
		if (late > worst) {
			worst = late;
			worst_port = i;
		}
	}

	json_object_set_new(experiment->result, "lateness",
			    json_pack("{sb sI sI sf}", "trusted", worst <= TOLERATED_PERCENT,
				      "late_ns", (json_int_t)late_ns,
				      "late_frames", (json_int_t)late_frames, "percent", worst));
	if (worst > TOLERATED_PERCENT)
		experiment_failure(experiment,
				   "this machine fell %.0f%% behind on %s %s, so the result cannot be trusted: lower the link rates, or use --engine sim",
				   MIN(worst, 100),
				   scenario->nodes[scenario->ports[worst_port].node].name,
				   scenario->ports[worst_port].name);
	if (lost)
		experiment_note(experiment,
				"%llu frames were lost between ports, on a link that was down or too small for them",
				lost);
	return true;
}

const struct experiment_part lateness_part = { .finish = finish };
