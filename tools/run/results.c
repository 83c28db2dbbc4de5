// SPDX-License-Identifier: GPL-2.0
/* Turns the flows and the last counters into the result's figures. */

#include "experiment.h"
#include "statistics.h"
#include "traffic/udp.h"

/* More failed flows than this are counted, not listed. */
#define LISTED_FAILURES 5

/* A set of flows: one job's, or the whole run's. */
struct tally {
	u64 flows, unfinished;
	u64 sent, bytes;
	u64 first, last;
	GArray *goodputs, *fcts, *slowdowns;
};

static void set_count(json_t *object, const char *key, u64 count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void add_count(json_t *object, const char *key, u64 count)
{
	set_count(object, key, json_integer_value(json_object_get(object, key)) + count);
}

static double bits_a_second(u64 bytes, u64 ns)
{
	return ns ? 8e9 * (double)bytes / (double)ns : 0;
}

static u64 ideal_ns(const struct transfer *transfer)
{
	const struct scenario *scenario = transfer->traffic->scenario;
	enum operation op = transfer->job->op;

	return path_ideal_ns(&transfer->path, op, transfer->bytes,
			     op == OP_UDP ? udp_datagram_size(scenario, transfer->job) : scenario->mtu);
}

static struct tally tally_new(void)
{
	return (struct tally){
		.first = U64_MAX,
		.goodputs = g_array_new(FALSE, FALSE, sizeof(double)),
		.fcts = g_array_new(FALSE, FALSE, sizeof(double)),
		.slowdowns = g_array_new(FALSE, FALSE, sizeof(double)),
	};
}

static void tally_add(struct tally *tally, const struct transfer *transfer)
{
	u64 ns = transfer->end - transfer->start;
	double goodput = bits_a_second(transfer->bytes, ns), fct = (double)ns;
	double slowdown = fct / (double)MAX(ideal_ns(transfer), 1);

	tally->flows++;
	tally->unfinished += transfer->status != FLOW_DONE;
	if (transfer->status == FLOW_WAITING)
		return;
	tally->sent += transfer->sent;
	tally->bytes += transfer->bytes;
	tally->first = MIN(tally->first, transfer->start);
	tally->last = MAX(tally->last, transfer->end);
	g_array_append_val(tally->goodputs, goodput);
	if (transfer->status == FLOW_DONE) {
		g_array_append_val(tally->fcts, fct);
		g_array_append_val(tally->slowdowns, slowdown);
	}
}

static u64 tally_ns(const struct tally *tally)
{
	return tally->goodputs->len ? tally->last - tally->first : 0;
}

/* Frees the tally's samples. */
static void tally_finish(struct tally *tally, json_t *object)
{
	set_count(object, "flow_count", tally->flows);
	set_count(object, "unfinished", tally->unfinished);
	set_count(object, "bytes", tally->bytes);
	set_count(object, "duration_ns", tally_ns(tally));
	json_object_set_new(object, "goodput_bps",
			    json_real(bits_a_second(tally->bytes, tally_ns(tally))));
	if (tally->goodputs->len)
		json_object_set_new(object, "jain", json_real(samples_jain(tally->goodputs)));
	samples_describe(object, "flow_goodput_bps", tally->goodputs);
	samples_describe(object, "fct_ns", tally->fcts);
	samples_describe(object, "slowdown", tally->slowdowns);
	g_array_unref(tally->goodputs);
	g_array_unref(tally->fcts);
	g_array_unref(tally->slowdowns);
}

/* As nccl-tests has them: bus bandwidth is what each rank sends, whatever the algorithm. */
static void set_collective(json_t *object, const struct job *job)
{
	double bus = json_real_value(json_object_get(object, "goodput_bps")) / job->ranks;
	double sent_per_byte = (job->pattern == PATTERN_ALL_REDUCE ? 2.0 : 1.0) *
			       (job->ranks - 1) / job->ranks;

	json_object_set_new(object, "busbw_bps", json_real(bus));
	json_object_set_new(object, "algbw_bps", json_real(bus / sent_per_byte));
}

/* NICs count by device, so a host's retransmissions go to each job that it sends for. */
static u64 job_retransmits(const struct experiment *experiment, const struct job *job)
{
	const struct scenario *scenario = experiment->scenario;
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
	u64 total = 0;

	for (u32 i = 0; i < job->n_flows; i++) {
		u32 host = scenario->nodes[scenario->flows[job->first_flow + i].src].number;
		struct nic_state *nic = &experiment->last->nics[host];

		if (g_hash_table_add(counted, nic))
			total += nic_counter(nic, "retransmitted_pkts");
	}
	return total;
}

/* From a sender's first packet to its first cut. NICs count by device, not by job. */
static void set_reaction(json_t *object, const struct experiment *experiment, const struct job *job)
{
	const struct scenario *scenario = experiment->scenario;
	g_autofree bool *sends = g_new0(bool, scenario->n_nodes);
	u64 cuts = 0, ns = 0;

	for (u32 i = 0; i < job->n_flows; i++)
		sends[scenario->flows[job->first_flow + i].src] = true;
	for (u32 i = 0; i < scenario->n_flows; i++)
		if (sends[scenario->flows[i].src] && &scenario->jobs[scenario->flows[i].job] != job)
			return;
	for (u32 host = 0; host < scenario->n_hosts; host++) {
		if (!sends[scenario->hosts[host]])
			continue;
		cuts += nic_counter(&experiment->last->nics[host], "rp_first_cuts");
		ns += nic_counter(&experiment->last->nics[host], "rp_first_cut_ns");
	}
	if (cuts)
		set_count(object, "reaction_ns", ns / cuts);
}

static json_t *job_json(const struct experiment *experiment, const struct job *job)
{
	json_t *object = json_pack("{ss ss ss}", "name", job->name,
				   "pattern", pattern_names[job->pattern],
				   "op", operation_names[job->op]);
	struct tally tally = tally_new();

	for (u32 i = 0; i < job->n_flows; i++)
		tally_add(&tally, &experiment->traffic->transfers[job->first_flow + i]);
	tally_finish(&tally, object);
	if (job->pattern == PATTERN_ALL_REDUCE || job->pattern == PATTERN_ALL_TO_ALL)
		set_collective(object, job);
	if (job->pattern == PATTERN_INCAST)
		set_reaction(object, experiment, job);
	if (job->op == OP_UDP)
		set_count(object, "lost_bytes", tally.sent - tally.bytes);
	else
		set_count(object, "retransmits", job_retransmits(experiment, job));
	return object;
}

static json_t *flow_json(const struct scenario *scenario, const struct transfer *transfer)
{
	static const char *const statuses[] = {
		[FLOW_WAITING] = "waiting", [FLOW_RUNNING] = "running",
		[FLOW_DONE] = "done", [FLOW_FAILED] = "failed",
	};
	u64 ns = transfer->end - transfer->start;

	return json_pack("{s:s, s:s, s:s, s:s, s:s*, s:I, s:I, s:I, s:I, s:f}",
			 "job", transfer->job->name,
			 "src", scenario->nodes[transfer->flow->src].name,
			 "dst", scenario->nodes[transfer->flow->dst].name,
			 "status", statuses[transfer->status], "failure", transfer->failure,
			 "bytes", (json_int_t)transfer->bytes,
			 "start_ns", (json_int_t)transfer->start, "fct_ns", (json_int_t)ns,
			 "ideal_ns", (json_int_t)ideal_ns(transfer),
			 "goodput_bps", bits_a_second(transfer->bytes, ns));
}

bool has_only_udp(const struct scenario *scenario)
{
	for (u32 i = 0; i < scenario->n_jobs; i++)
		if (scenario->jobs[i].op != OP_UDP)
			return false;
	return true;
}

/* Datagrams are background, and stay out of the summary unless there is nothing else. */
static void summarise_flows(const struct experiment *experiment, json_t *summary)
{
	const struct scenario *scenario = experiment->scenario;
	struct tally tally = tally_new();
	bool only_udp = has_only_udp(scenario);
	u64 packet_hops = 0;

	for (u32 i = 0; i < scenario->n_flows; i++) {
		const struct transfer *transfer = &experiment->traffic->transfers[i];

		packet_hops += transfer->packets * transfer->path.hops;
		if (only_udp || transfer->job->op != OP_UDP)
			tally_add(&tally, transfer);
	}
	tally_finish(&tally, summary);
	set_count(summary, "packet_hops", packet_hops);
}

static void count_priority(json_t *object, const struct snapshot *snapshot, u32 index, u32 prio)
{
	const struct scenario *scenario = snapshot->scenario;
	const struct port_state *port = &snapshot->ports[index];
	const u64 *counters = port->counters[prio];
	u64 peak = json_integer_value(json_object_get(object, "queue_peak"));

	add_count(object, "drops", port_drops(port, prio));
	add_count(object, "lossless_drops",
		  port->settings.prio[prio].pfc == 1 ? port_drops(port, prio) : 0);
	add_count(object, "pfc_xoff", counters[TCA_LOSSLESS_COUNTER_PAUSE_TX]);
	add_count(object, "paused_ns", counters[TCA_LOSSLESS_COUNTER_PAUSED_NS]);
	add_count(object, "ecn_marked", counters[TCA_LOSSLESS_COUNTER_ECN_MARKED]);
	add_count(object, "trimmed", counters[TCA_LOSSLESS_COUNTER_TRIMMED]);
	add_count(object, "watchdog_events", counters[TCA_LOSSLESS_COUNTER_WD_EVENTS]);
	if (scenario->nodes[scenario->ports[index].node].is_switch)
		peak = MAX(peak, counters[TCA_LOSSLESS_COUNTER_EGRESS_PEAK]);
	set_count(object, "queue_peak", peak);
}

static json_t *count_ports(const struct snapshot *snapshot, json_t *summary)
{
	json_t *priorities = json_array();

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		json_t *priority = json_pack("{si}", "prio", prio);

		for (u32 port = 0; port < snapshot->scenario->n_ports; port++) {
			add_count(priority, "packets",
				  snapshot->ports[port].counters[prio][TCA_LOSSLESS_COUNTER_PACKETS]);
			count_priority(priority, snapshot, port, prio);
			count_priority(summary, snapshot, port, prio);
		}
		json_array_append_new(priorities, priority);
	}
	for (u32 i = 0; i < snapshot->scenario->n_ports; i++) {
		const struct port_state *port = &snapshot->ports[i];

		add_count(summary, "drops",
			  port->device_drops + port->stats[TCA_LOSSLESS_STATS_FEC_UNCORRECTED]);
		add_count(summary, "disabled_ports", port->stats[TCA_LOSSLESS_STATS_DISABLED]);
	}
	return priorities;
}

static void count_nics(const struct snapshot *snapshot, json_t *summary)
{
	u64 depth = 0;

	for (u32 host = 0; host < snapshot->scenario->n_hosts; host++) {
		const struct nic_state *nic = &snapshot->nics[host];

		add_count(summary, "cnp_sent", nic_counter(nic, "np_cnp_sent"));
		add_count(summary, "retransmits", nic_counter(nic, "retransmitted_pkts"));
		add_count(summary, "timeouts", nic_counter(nic, "local_ack_timeout_err") +
					       nic_counter(nic, "sr_timeouts"));
		add_count(summary, "needless_resends", nic_counter(nic, "duplicate_request") +
						       nic_counter(nic, "sr_duplicate_pkts"));
		add_count(summary, "data_packets", nic_counter(nic, "sent_data_pkts"));
		add_count(summary, "reordered", nic_counter(nic, "reorder_held_pkts"));
		add_count(summary, "reorder_delayed", nic_counter(nic, "reorder_delayed_msgs"));
		add_count(summary, "reorder_delay_ns", nic_counter(nic, "reorder_delay_ns"));
		depth = MAX(depth, nic_counter(nic, "reorder_max_depth"));
	}
	set_count(summary, "reorder_depth", depth);
}

void results_count(const struct snapshot *snapshot, json_t *result)
{
	json_t *summary = json_object_get(result, "summary");

	json_object_set_new(result, "priorities", count_ports(snapshot, summary));
	count_nics(snapshot, summary);
}

static void report_failures(struct experiment *experiment)
{
	const struct scenario *scenario = experiment->scenario;
	u64 failed = 0, waiting = 0;

	for (u32 i = 0; i < scenario->n_flows; i++) {
		const struct transfer *transfer = &experiment->traffic->transfers[i];

		waiting += transfer->status == FLOW_WAITING;
		if (transfer->status == FLOW_FAILED && failed++ < LISTED_FAILURES)
			experiment_failure(experiment, "flow from %s to %s, after %llu bytes: %s",
					   scenario->nodes[transfer->flow->src].name,
					   scenario->nodes[transfer->flow->dst].name,
					   transfer->bytes, transfer->failure);
	}
	if (failed > LISTED_FAILURES)
		experiment_failure(experiment, "%llu more flows failed", failed - LISTED_FAILURES);
	if (waiting)
		experiment_failure(experiment, "%llu of the flows never started", waiting);
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	json_t *summary = json_object(), *jobs = json_array(), *flows = json_array();

	summarise_flows(experiment, summary);
	json_object_set_new(experiment->result, "summary", summary);
	results_count(experiment->last, experiment->result);

	for (u32 i = 0; i < scenario->n_jobs; i++)
		json_array_append_new(jobs, job_json(experiment, &scenario->jobs[i]));
	for (u32 i = 0; i < scenario->n_flows; i++)
		json_array_append_new(flows, flow_json(scenario, &experiment->traffic->transfers[i]));
	json_object_set_new(experiment->result, "jobs", jobs);
	json_object_set_new(experiment->result, "flows", flows);
	report_failures(experiment);
	return true;
}

const struct experiment_part results_part = { .finish = finish };
