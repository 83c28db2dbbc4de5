// SPDX-License-Identifier: GPL-2.0

#include "fabric/qdisc.h"
#include "interval.h"
#include "run/statistics.h"

#define PEAK TCA_LOSSLESS_COUNTER_EGRESS_PEAK

struct interval {
	const struct experiment *experiment;
	u64 opened;
	struct snapshot *before;
	u64 *bytes;			/* by flow, when it was opened */
	u64 (*peaks)[TC_LOSSLESS_PRIOS];	/* by port, of the time before */
};

struct interval *interval_new(const struct experiment *experiment)
{
	const struct scenario *scenario = experiment->scenario;
	struct interval *interval = g_new0(struct interval, 1);

	interval->experiment = experiment;
	interval->before = snapshot_new(scenario);
	interval->bytes = g_new0(u64, scenario->n_flows);
	interval->peaks = g_malloc0_n(scenario->n_ports, sizeof(*interval->peaks));
	return interval;
}

void interval_free(struct interval *interval)
{
	snapshot_free(interval->before);
	g_free(interval->bytes);
	g_free(interval->peaks);
	g_free(interval);
}

/* A port that has never queued anything has nothing to restart. */
static bool restart_peaks(struct interval *interval, u32 port, GError **error)
{
	const struct port_state *state = &interval->before->ports[port];
	struct fabric *fabric = interval->experiment->fabric;

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		interval->peaks[port][prio] = MAX(interval->peaks[port][prio],
						  state->counters[prio][PEAK]);
	return !port_total(state, PEAK) || qdisc_clear_peaks(fabric, port, error) ||
	       fabric_port_failed(fabric, port, error);
}

bool interval_open(struct interval *interval, GError **error)
{
	const struct experiment *experiment = interval->experiment;

	interval->opened = loop_now(experiment->loop);
	for (u32 i = 0; i < experiment->scenario->n_flows; i++)
		interval->bytes[i] = experiment->traffic->transfers[i].bytes;
	if (!snapshot_read(interval->before, experiment->fabric, SNAPSHOT_COUNTERS, error))
		return false;
	for (u32 port = 0; port < experiment->scenario->n_ports; port++)
		if (!restart_peaks(interval, port, error))
			return false;
	return true;
}

void interval_restore_peaks(const struct interval *interval, struct snapshot *last)
{
	for (u32 port = 0; port < last->scenario->n_ports; port++)
		for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
			u64 *peak = &last->ports[port].counters[prio][PEAK];

			*peak = MAX(*peak, interval->peaks[port][prio]);
		}
}

/* Every figure but these counts up. */
static void subtract(json_t *now, const json_t *before)
{
	static const char *const levels[] = { "prio", "queue_peak", "disabled_ports", NULL };
	const char *key;
	json_t *value;

	json_object_foreach(now, key, value)
		if (!g_strv_contains(levels, key))
			json_integer_set(value, json_integer_value(value) -
					 json_integer_value(json_object_get(before, key)));
}

static bool was_running(const struct transfer *transfer, u64 from)
{
	return transfer->status == FLOW_RUNNING ||
	       (transfer->status != FLOW_WAITING && transfer->end > from);
}

/* @job is NULL for the summary, which leaves datagrams out as the result's does. */
static void add_flows(const struct interval *interval, const struct job *job, json_t *object)
{
	const struct experiment *experiment = interval->experiment;
	const struct scenario *scenario = experiment->scenario;
	u64 ns = MAX(loop_now(experiment->loop) - interval->opened, 1), bytes = 0, failed = 0;
	g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(double));
	u32 first = job ? job->first_flow : 0, n = job ? job->n_flows : scenario->n_flows;
	bool with_udp = job || has_only_udp(scenario);

	for (u32 i = first; i < first + n; i++) {
		const struct transfer *transfer = &experiment->traffic->transfers[i];
		double share = (double)(transfer->bytes - interval->bytes[i]);

		if (!was_running(transfer, interval->opened) ||
		    (transfer->job->op == OP_UDP && !with_udp))
			continue;
		bytes += transfer->bytes - interval->bytes[i];
		failed += transfer->status == FLOW_FAILED;
		g_array_append_val(shares, share);
	}
	json_object_update_new(object,
			       json_pack("{si sI sI sf sf}", "flow_count", shares->len,
					 "failed", (json_int_t)failed, "bytes", (json_int_t)bytes,
					 "goodput_bps", 8e9 * (double)bytes / (double)ns,
					 "jain", shares->len ? samples_jain(shares) : 0));
}

static json_t *count(const struct snapshot *snapshot)
{
	json_t *figures = json_pack("{s{}}", "summary");

	results_count(snapshot, figures);
	return figures;
}

/* Drops are lossless or not by the settings at the interval's end, on both sides of the sum. */
static json_t *count_since(struct snapshot *before, const struct snapshot *now)
{
	json_t *figures = count(now), *priority;
	json_auto_t *earlier = NULL;
	size_t prio;

	for (u32 port = 0; port < now->scenario->n_ports; port++)
		before->ports[port].settings = now->ports[port].settings;
	earlier = count(before);
	subtract(json_object_get(figures, "summary"), json_object_get(earlier, "summary"));
	json_array_foreach(json_object_get(figures, "priorities"), prio, priority)
		subtract(priority, json_array_get(json_object_get(earlier, "priorities"), prio));
	return figures;
}

json_t *interval_measure(struct interval *interval, GError **error)
{
	const struct scenario *scenario = interval->experiment->scenario;
	json_t *figures, *jobs;

	AUTO_FREE(snapshot) now = snapshot_new(scenario);

	if (!snapshot_read(now, interval->experiment->fabric, SNAPSHOT_COUNTERS, error))
		return NULL;
	figures = count_since(interval->before, now);
	add_flows(interval, NULL, json_object_get(figures, "summary"));

	jobs = json_array();
	for (u32 i = 0; i < scenario->n_jobs; i++) {
		json_t *job = json_pack("{ss}", "name", scenario->jobs[i].name);

		add_flows(interval, &scenario->jobs[i], job);
		json_array_append_new(jobs, job);
	}
	json_object_set_new(figures, "jobs", jobs);
	return figures;
}
