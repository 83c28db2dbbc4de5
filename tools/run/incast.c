// SPDX-License-Identifier: GPL-2.0
/* Samples the switch's queue towards each incast's receiver, while the job lasts. */

#include "arith.h"
#include "experiment.h"
#include "statistics.h"

/* A job that outlasts twice this many keeps every other one, and is sampled half as often. */
#define SAMPLES			512
#define REAL_TIME_PERIOD_NS	(20 * NSEC_PER_MSEC)

struct sampler {
	struct experiment *experiment;
	struct snapshot *snapshot;
	const struct job *job;
	u32 port;
	u32 ended;			/* the job's flows before this one have all ended */
	u64 period;
	GArray *samples;		/* NULL for a job that is no incast */
};

struct samplers {
	u32 n;
	struct sampler *by_job;
	struct snapshot *snapshot;
};

static bool job_has_ended(struct sampler *sampler)
{
	const struct transfer *transfers =
		&sampler->experiment->traffic->transfers[sampler->job->first_flow];

	while (sampler->ended < sampler->job->n_flows &&
	       transfers[sampler->ended].status >= FLOW_DONE)
		sampler->ended++;
	return sampler->ended == sampler->job->n_flows;
}

static void thin_out(struct sampler *sampler)
{
	for (size_t i = 0; i < SAMPLES; i++)
		g_array_index(sampler->samples, double, i) =
			g_array_index(sampler->samples, double, 2 * i + 1);
	g_array_set_size(sampler->samples, SAMPLES);
	sampler->period *= 2;
}

static void sample(void *data)
{
	struct sampler *sampler = data;
	struct loop *loop = sampler->experiment->loop;
	GError *error = NULL;
	double bytes;

	if (job_has_ended(sampler))
		return;
	if (!snapshot_read_port(sampler->snapshot, sampler->experiment->fabric, sampler->port,
				&error)) {
		loop_fail(loop, error);
		return;
	}
	bytes = (double)port_total(&sampler->snapshot->ports[sampler->port],
				   TCA_LOSSLESS_COUNTER_EGRESS_BYTES);
	if (g_array_append_val(sampler->samples, bytes)->len == 2 * SAMPLES)
		thin_out(sampler);
	loop_at(loop, loop_now(loop) + sampler->period, sample, sampler);
}

static void start_sampler(struct sampler *sampler)
{
	const struct experiment *experiment = sampler->experiment;
	const struct scenario *scenario = experiment->scenario;
	const struct flow *flow = &scenario->flows[sampler->job->first_flow];
	u64 expected_ns;

	sampler->port = port_peer(scenario->nodes[flow->dst].ports[0]);
	expected_ns = lossless_time_for(flow->bytes, scenario->ports[sampler->port].settings.given->rate);
	expected_ns = flow->duration ?: expected_ns * sampler->job->n_flows;
	sampler->period = MAX(expected_ns / SAMPLES,
			      experiment->virtual_time ? NSEC_PER_USEC : REAL_TIME_PERIOD_NS);
	sampler->samples = g_array_new(FALSE, FALSE, sizeof(double));
	loop_at(experiment->loop, flow->start + sampler->period, sample, sampler);
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	struct samplers *samplers = state;

	samplers->n = scenario->n_jobs;
	samplers->by_job = g_new0(struct sampler, scenario->n_jobs);
	samplers->snapshot = snapshot_new(scenario);
	for (u32 i = 0; i < scenario->n_jobs; i++) {
		samplers->by_job[i] = (struct sampler){
			.experiment = experiment, .snapshot = samplers->snapshot,
			.job = &scenario->jobs[i],
		};
		if (scenario->jobs[i].pattern == PATTERN_INCAST)
			start_sampler(&samplers->by_job[i]);
	}
	return true;
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	const json_t *jobs = json_object_get(experiment->result, "jobs");
	struct samplers *samplers = state;

	for (u32 i = 0; i < samplers->n; i++)
		if (samplers->by_job[i].samples)
			samples_describe(json_array_get(jobs, i), "queue_bytes",
					 samplers->by_job[i].samples);
	return true;
}

static void clear(void *state)
{
	struct samplers *samplers = state;

	for (u32 i = 0; i < samplers->n; i++)
		g_clear_pointer(&samplers->by_job[i].samples, g_array_unref);
	g_clear_pointer(&samplers->snapshot, snapshot_free);
	g_free(samplers->by_job);
}

const struct experiment_part incast_part = {
	.size = sizeof(struct samplers),
	.start = start,
	.finish = finish,
	.clear = clear,
};
