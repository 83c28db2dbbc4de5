// SPDX-License-Identifier: GPL-2.0

#include "sampler.h"
#include "schedule.h"

#define FEWEST_SAMPLES		1
#define MOST_SAMPLES		250
#define DEFAULT_TOP		128
#define ASKED_FOR_SAMPLES	10000
/* A run that outlasts its estimate has stalled, and little is happening. */
#define OVERTIME_SHARE		4
/* For a run so short beside its fabric that it can afford only a few samples. */
#define STARVED_GROWTH		8
#define FAULT_STRETCH		4

/* The CPU time of a run and of a sample, counted in packets sent from host to host. */
#define BOOT_COST		18000
#define REPORT_COST		12000
#define BUILD_COST_PER_NODE	500
#define SAMPLE_COST_PER_NODE	20
#define SAMPLE_COST_PER_PORT	2
#define BUDGET			0.05

/* In real time, a sample takes the CPU from the links. */
#define REAL_NS_PER_NODE	(20 * NSEC_PER_MSEC)

/* What the flows ask of each host's link in one direction. */
struct demand {
	double bytes, sized_bytes;
};

static double bytes_per_ns(const struct scenario *s, u32 node)
{
	return (double)host_port(s, node)->settings.given->rate / NSEC_PER_SEC;
}

static void add_demand(struct demand *demand, const struct scenario *s, const struct flow *flow)
{
	double rate = (double)s->jobs[flow->job].rate / NSEC_PER_SEC ?: bytes_per_ns(s, flow->src);

	demand->bytes += flow->duration ? rate * (double)flow->duration : (double)flow->bytes;
	demand->sized_bytes += flow->duration ? 0 : (double)flow->bytes;
}

static u64 first_event(const struct scenario *s)
{
	u64 first = s->n_flows || s->n_commands ? U64_MAX : 0;

	for (u32 i = 0; i < s->n_flows; i++)
		first = MIN(first, s->flows[i].start);
	for (u32 i = 0; i < s->n_commands; i++)
		first = MIN(first, s->commands[i].start);
	return first;
}

static double carried(const struct scenario *s, const struct demand *demands, double ns)
{
	double bytes = 0;

	for (u32 i = 0; i < s->n_hosts; i++)
		bytes += MIN(demands[s->hosts[i]].bytes, bytes_per_ns(s, s->hosts[i]) * ns);
	return bytes;
}

/* A run's length from its first event, as if only the hosts' own links were in the way. */
static double estimate(const struct scenario *s, u64 first, double *packets)
{
	g_autofree struct demand *out = g_new0(struct demand, s->n_nodes);
	g_autofree struct demand *in = g_new0(struct demand, s->n_nodes);
	double ns = s->n_commands ? NSEC_PER_MSEC : 0, longest = 0;

	for (u32 i = 0; i < s->n_flows; i++) {
		const struct flow *flow = &s->flows[i];

		ns = MAX(ns, (double)(flow->start + flow->duration - first));
		add_demand(&out[flow->src], s, flow);
		add_demand(&in[flow->dst], s, flow);
	}
	for (u32 i = 0; i < s->n_hosts; i++) {
		u32 node = s->hosts[i];

		ns = MAX(ns,
			 MAX(out[node].sized_bytes, in[node].sized_bytes) / bytes_per_ns(s, node));
	}
	*packets = MIN(carried(s, out, ns), carried(s, in, ns)) / s->mtu;

	/* A fault or its repair soon after is likely to be part of the run. */
	for (u32 i = 0; i < s->n_changes; i++) {
		double at = (double)s->changes[i].at - (double)first;

		if (at > 0 && at < ns * FAULT_STRETCH)
			longest = MAX(longest, at > ns ? ns + at : ns);
	}
	return MAX(ns, longest);
}

/* Up to two figures, the second of them a 0 or a 5. */
static u64 round_interval(double ns)
{
	u64 step = MIN_INTERVAL_NS;

	if (ns >= (double)MAX_INTERVAL_NS)
		return MAX_INTERVAL_NS;
	while ((double)step * 10 < ns)
		step *= 10;
	if (step > MIN_INTERVAL_NS)
		step /= 2;
	return ((u64)MAX(ns - 1, 0) / step + 1) * step;
}

struct schedule schedule_new(const struct scenario *s, u64 interval, bool virtual_time,
			     bool reported)
{
	struct schedule schedule = {
		first_event(s), interval, 0, ASKED_FOR_SAMPLES, ASKED_FOR_SAMPLES
	};
	double packets, ns, samples, shortest;

	if (interval)
		return schedule;
	ns = estimate(s, schedule.first, &packets);
	samples = BUDGET * (BOOT_COST + BUILD_COST_PER_NODE * s->n_nodes + packets +
			    (reported ? REPORT_COST : 0)) /
		  (SAMPLE_COST_PER_NODE * s->n_nodes + SAMPLE_COST_PER_PORT * s->n_ports);
	samples = CLAMP(samples, FEWEST_SAMPLES, MOST_SAMPLES);

	shortest = virtual_time ? 0 : REAL_NS_PER_NODE * (double)s->n_nodes;
	schedule.interval = round_interval(MAX(ns / samples, shortest));
	schedule.top = DEFAULT_TOP;
	schedule.left = (u32)samples;
	schedule.per_step = schedule.left / OVERTIME_SHARE;
	return schedule;
}

u64 schedule_next(struct schedule *schedule, u64 now)
{
	if (now < schedule->first)
		return schedule->first;
	if (!schedule->left) {
		schedule->interval *= schedule->per_step ? 2 : STARVED_GROWTH;
		schedule->left = MAX(schedule->per_step, 1);
	}
	schedule->left--;
	return now + schedule->interval - (now - schedule->first) % schedule->interval;
}
