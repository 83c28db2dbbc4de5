// SPDX-License-Identifier: GPL-2.0
/* Decides when each flow starts, and notices when none can end. */

#include "arith.h"
#include "cli/cli.h"
#include "fabric/progress.h"
#include "traffic.h"
#include "udp.h"
#include "verbs.h"

/* A flow's whole length, for the progress line. */
#define FLOW_WORK	1024

struct gate {
	u32 shut;			/* how many flows have still to end */
	struct transfer *waiting;
};

static bool is_reliable(const struct transfer *transfer)
{
	return transfer->job->op != OP_UDP;
}

/* A flow should end at its deadline, and not a whole window after it. */
static bool has_sent_its_time(const struct transfer *transfer)
{
	u64 elapsed = loop_now(transfer->traffic->loop) - transfer->start;
	u64 duration = transfer->flow->duration;

	if (elapsed >= duration)
		return true;
	if (!is_reliable(transfer) || transfer->sent == transfer->bytes)
		return false;
	return transfer->sent >= (transfer->bytes ?
				  mul_u64_u64_div_u64(transfer->bytes, duration, elapsed + 1) :
				  lossless_bytes_in(duration, transfer->path.rate));
}

u64 transfer_remaining(const struct transfer *transfer)
{
	const struct flow *flow = transfer->flow;

	if (flow->duration && transfer->sent && has_sent_its_time(transfer))
		return 0;
	return flow->bytes ? flow->bytes - transfer->sent : U64_MAX;
}

static u64 work_of(const struct transfer *transfer)
{
	const struct flow *flow = transfer->flow;
	u64 by_size = flow->bytes ? transfer->bytes * FLOW_WORK / flow->bytes : 0;
	u64 by_time = flow->duration ? (transfer->end - transfer->start) * FLOW_WORK / flow->duration :
				       0;

	return MIN(MAX(by_size, by_time), FLOW_WORK);
}

void transfer_arrived(struct transfer *transfer, u64 bytes, u64 packets)
{
	struct traffic *traffic = transfer->traffic;

	traffic->work_done -= work_of(transfer);
	transfer->bytes += bytes;
	transfer->packets += packets;
	transfer->end = loop_now(traffic->loop);
	traffic->work_done += work_of(transfer);
	if (is_reliable(transfer))
		traffic->last_progress = transfer->end;
	progress_show("Running", traffic->work_done, (u64)traffic->scenario->n_flows * FLOW_WORK);
}

static void begin(void *data)
{
	struct transfer *transfer = data;
	struct traffic *traffic = transfer->traffic;
	GError *error = NULL;
	bool begun;

	transfer->status = FLOW_RUNNING;
	transfer->start = loop_now(traffic->loop);
	transfer->end = transfer->start;
	if (is_reliable(transfer) && !traffic->running_reliable++)
		traffic->last_progress = transfer->start;

	begun = is_reliable(transfer) ? verbs_start(traffic->verbs, transfer, &error) :
					udp_start(traffic->udp, transfer, &error);
	if (!begun)
		loop_fail(traffic->loop, error);
}

static void clear_obstacle(struct transfer *transfer)
{
	if (--transfer->obstacles)
		return;
	loop_hold(transfer->traffic->loop);
	loop_at(transfer->traffic->loop, transfer->flow->start, begin, transfer);
}

static void open_gate(const struct gate *gate)
{
	for (struct transfer *transfer = gate->waiting; transfer; transfer = transfer->next_at_gate)
		clear_obstacle(transfer);
}

void transfer_end(struct transfer *transfer, const char *failure)
{
	struct traffic *traffic = transfer->traffic;
	u32 gate = transfer->flow->opens;

	traffic->running_reliable -= is_reliable(transfer);
	loop_release(traffic->loop);
	if (failure) {
		transfer->status = FLOW_FAILED;
		transfer->failure = failure;
		transfer->end = loop_now(traffic->loop);
		return;
	}

	transfer->status = FLOW_DONE;
	if (transfer->next_on_connection)
		clear_obstacle(transfer->next_on_connection);
	if (gate != NO_INDEX && !--traffic->gates[gate].shut)
		open_gate(&traffic->gates[gate]);
}

void traffic_abandon(struct traffic *traffic, const char *why)
{
	for (u32 i = 0; i < traffic->scenario->n_flows; i++) {
		struct transfer *transfer = &traffic->transfers[i];

		if (transfer->status == FLOW_RUNNING)
			transfer_end(transfer, why);
	}
}

/* A timed change may yet free the flows, and slow links may yet deliver what was posted. */
static void check_for_stall(void *data)
{
	struct traffic *traffic = data;
	const struct scenario *scenario = traffic->scenario;
	u64 now = loop_now(traffic->loop), since = traffic->last_progress;
	u64 patience = STALL_NS + lossless_time_for(verbs_posted(traffic->verbs), traffic->slowest_rate);

	if (scenario->n_changes)
		since = MAX(since, scenario->changes[scenario->n_changes - 1].at);
	if (traffic->running_reliable && now >= since + patience) {
		traffic_abandon(traffic, STALLED);
		loop_stop(traffic->loop);
	}
	loop_at(traffic->loop, now + STALL_NS / 4, check_for_stall, traffic);
}

static u64 slower_way(const struct port_settings *settings)
{
	return MIN(settings->given->rate, settings->given->rx_rate ?: U64_MAX);
}

/* The least rate, short of none, at which a port ever sends or a NIC receives. */
static u64 slowest_rate(const struct scenario *scenario)
{
	u64 slowest = U64_MAX;

	for (u32 port = 0; port < scenario->n_ports; port++)
		slowest = MIN(slowest, slower_way(&scenario->ports[port].settings));
	for (u32 i = 0; i < scenario->n_changes; i++)
		for (u32 j = 0; j < scenario->changes[i].n_ports; j++)
			slowest = MIN(slowest, slower_way(&scenario->changes[i].ports[j].after));
	return slowest;
}

static bool find_paths(struct traffic *traffic, GError **error)
{
	const struct scenario *scenario = traffic->scenario;

	AUTO_FREE(routes) routes = path_routes(scenario);

	for (u32 i = 0; i < scenario->n_flows; i++) {
		const struct flow *flow = &scenario->flows[i];
		struct path path = path_find(routes, scenario, flow->src, flow->dst);

		if (!path.hops) {
			g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT, "no route from %s to %s",
				    scenario->nodes[flow->src].name,
				    scenario->nodes[flow->dst].name);
			return false;
		}
		traffic->transfers[i] = (struct transfer){
			.flow = flow, .job = &scenario->jobs[flow->job], .path = path,
			.traffic = traffic, .obstacles = 1,
		};
	}
	return true;
}

/* Backwards, so that each list comes out in the scenario's order. */
static void link_dependencies(struct traffic *traffic)
{
	const struct scenario *scenario = traffic->scenario;
	g_autofree struct transfer **later = g_new0(struct transfer *, scenario->n_connections);

	for (u32 gate = 0; gate < scenario->n_gates; gate++)
		traffic->gates[gate].shut = scenario->gates[gate];

	for (u32 i = scenario->n_flows; i--;) {
		struct transfer *transfer = &traffic->transfers[i];
		const struct flow *flow = transfer->flow;

		transfer->next_on_connection = later[flow->connection];
		if (transfer->next_on_connection)
			transfer->next_on_connection->obstacles++;
		later[flow->connection] = transfer;

		if (flow->waits_for != NO_INDEX && traffic->gates[flow->waits_for].shut) {
			transfer->obstacles++;
			transfer->next_at_gate = traffic->gates[flow->waits_for].waiting;
			traffic->gates[flow->waits_for].waiting = transfer;
		}
	}
}

static bool prepare(struct traffic *traffic, GError **error)
{
	if (!find_paths(traffic, error))
		return false;
	link_dependencies(traffic);
	if (!verbs_prepare(traffic->verbs, error))
		return false;

	for (u32 i = 0; i < traffic->scenario->n_flows; i++)
		clear_obstacle(&traffic->transfers[i]);
	loop_at(traffic->loop, STALL_NS, check_for_stall, traffic);
	return true;
}

struct traffic *traffic_new(const struct fabric *fabric, struct loop *loop, GError **error)
{
	const struct scenario *scenario = fabric->scenario;
	struct traffic *traffic = g_new0(struct traffic, 1);

	traffic->scenario = scenario;
	traffic->fabric = fabric;
	traffic->loop = loop;
	traffic->slowest_rate = slowest_rate(scenario);
	traffic->transfers = g_new0(struct transfer, scenario->n_flows);
	traffic->gates = g_new0(struct gate, scenario->n_gates);
	traffic->udp = udp_new(traffic);
	traffic->verbs = verbs_new(traffic);
	if (prepare(traffic, error))
		return traffic;
	traffic_free(traffic);
	return NULL;
}

void traffic_free(struct traffic *traffic)
{
	verbs_free(traffic->verbs);
	udp_free(traffic->udp);
	g_free(traffic->gates);
	g_free(traffic->transfers);
	g_free(traffic);
}
