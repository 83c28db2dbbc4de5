// SPDX-License-Identifier: GPL-2.0
/* Decides whether the machine kept up with the links closely enough to trust the result. */

#include <stdlib.h>
#include <unistd.h>

#include "arith.h"
#include "experiment.h"

/* Of the run's time on any one link, and of any one port's frames. */
#define TOLERATED_PERCENT 5
/* Of one CPU. Below this, the time in softirqs says little about the cost of a packet. */
#define BUSY_PERCENT 25
/* In the first line of /proc/stat. */
#define SOFTIRQ_COLUMN 7

static double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static u64 softirq_ns(void)
{
	g_autofree char *text = NULL;
	u64 ticks = 0;
	char *next;

	if (!g_file_get_contents("/proc/stat", &text, NULL, NULL))
		return 0;
	next = text + strlen("cpu");
	for (int i = 0; i < SOFTIRQ_COLUMN; i++)
		ticks = strtoull(next, &next, 10);
	return ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	if (!experiment->virtual_time)
		*(u64 *)state = softirq_ns();
	return true;
}

/* The CPU time of one packet on one link, or 0 if packets did not keep the machine busy. */
static u64 packet_cost(const struct experiment *experiment, u64 softirq_at_start)
{
	u64 spent = experiment->virtual_time ? 0 : softirq_ns() - softirq_at_start, packets = 0;

	for (u32 i = 0; i < experiment->scenario->n_ports; i++)
		packets += port_total(&experiment->last->ports[i], TCA_LOSSLESS_COUNTER_PACKETS);
	if (!packets || percent_of(spent, loop_now(experiment->loop)) < BUSY_PERCENT)
		return 0;
	return spent / packets;
}

/* A link whose senders are as slow as it is has no backlog, and so counts no lateness itself. */
static double percent_too_fast(const struct port_state *port, u64 cost)
{
	u64 frame_ns;

	if (!port->lossless || !port_total(port, TCA_LOSSLESS_COUNTER_PACKETS))
		return 0;
	frame_ns = lossless_time_for(port->mtu, port->settings.rate);
	return cost > frame_ns ? percent_of(cost - frame_ns, cost) : 0;
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	u64 cost = packet_cost(experiment, *(u64 *)state);
	u64 late_ns = 0, late_frames = 0, lost = 0;
	double worst = 0;
	u32 worst_port = 0;

	for (u32 i = 0; i < scenario->n_ports; i++) {
		const struct port_state *port = &experiment->last->ports[i];
		u64 ns = port->stats[TCA_LOSSLESS_STATS_LATE_NS];
		u64 frames = port->stats[TCA_LOSSLESS_STATS_LATE_FRAMES];
		double late = MAX(percent_of(ns, loop_now(experiment->loop)),
				  percent_of(frames, port_total(port, TCA_LOSSLESS_COUNTER_RX_PACKETS)));

		late = MAX(late, percent_too_fast(port, cost));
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

const struct experiment_part lateness_part = {
	.size = sizeof(u64),
	.start = start,
	.finish = finish,
};
