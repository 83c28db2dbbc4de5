// SPDX-License-Identifier: GPL-2.0

#include "cli/cli.h"
#include "fabric/snapshot.h"
#include "qps.h"
#include "run/engine.h"
#include "sampler.h"
#include "scenario/units.h"
#include "writer.h"

/* A source is made when it first has something to say. */
struct sampler {
	const struct scenario *scenario;
	const struct fabric *fabric;
	const struct traffic *traffic;
	struct snapshot *snapshot;
	struct writer writer;
	GPtrArray *sources[RECORD_TYPES];	/* by position, but for queue pairs */
	GTree *qps;				/* by node and number */
	struct source *total;
	u64 time;
};

static int by_key(const void *a, const void *b, void *unused)
{
	return (a > b) - (a < b);
}

struct sampler *sampler_new(const struct fabric *fabric, const struct traffic *traffic, FILE *out)
{
	const struct scenario *scenario = fabric->scenario;
	struct sampler *sampler = g_new0(struct sampler, 1);
	const u32 counts[RECORD_TYPES] = {
		[RECORD_QUEUE] = scenario->n_ports * TC_LOSSLESS_PRIOS,
		[RECORD_PORT] = scenario->n_ports,
		[RECORD_NIC] = scenario->n_hosts,
		[RECORD_JOB] = scenario->n_jobs,
	};

	sampler->scenario = scenario;
	sampler->fabric = fabric;
	sampler->traffic = traffic;
	sampler->snapshot = snapshot_new(scenario);
	writer_init(&sampler->writer, out);
	for (int type = 0; type < RECORD_TYPES; type++) {
		sampler->sources[type] = g_ptr_array_new_with_free_func(source_free);
		g_ptr_array_set_size(sampler->sources[type], (int)counts[type]);
	}
	sampler->qps = g_tree_new_full(by_key, NULL, NULL, source_free);
	sampler->total = source_new(&sampler->writer, RECORD_FABRIC, json_object());
	return sampler;
}

void sampler_free(struct sampler *sampler)
{
	for (int type = 0; type < RECORD_TYPES; type++)
		g_ptr_array_unref(sampler->sources[type]);
	g_tree_unref(sampler->qps);
	source_free(sampler->total);
	writer_clear(&sampler->writer);
	snapshot_free(sampler->snapshot);
	g_free(sampler);
}

void sampler_begin(struct sampler *sampler, u64 interval, u64 epoch)
{
	json_auto_t *start = json_pack("{ss si ss? sb sI sI}", "type", "start",
				       "version", TELEMETRY_VERSION,
				       "scenario", sampler->scenario->name,
				       "virtual_time", engine_in_virtual_time(),
				       "interval_ns", (json_int_t)interval,
				       "epoch_ns", (json_int_t)epoch);

	json_dumpf(start, sampler->writer.out, JSON_COMPACT);
	fputc('\n', sampler->writer.out);
}

static json_t *labels_of(const struct scenario *s, enum record_type type, u32 index)
{
	const struct port *port;

	if (type == RECORD_JOB)
		return json_pack("{ss}", "name", s->jobs[index].name);
	if (type == RECORD_NIC)
		return json_pack("{ss}", "node", s->nodes[s->hosts[index]].name);
	port = &s->ports[type == RECORD_PORT ? index : index / TC_LOSSLESS_PRIOS];
	return json_pack("{ss ss so*}", "node", s->nodes[port->node].name, "port", port->name,
			 "prio",
			 type == RECORD_PORT ? NULL : json_integer(index % TC_LOSSLESS_PRIOS));
}

static void offer(struct sampler *sampler, enum record_type type, u32 index, const u64 *values)
{
	struct source **source = (struct source **)&sampler->sources[type]->pdata[index];
	static const u64 zeros[MAX_FIELDS];

	if (!*source && !memcmp(values, zeros, sizeof(zeros)))
		return;
	if (!*source)
		*source = source_new(&sampler->writer, type,
				     labels_of(sampler->scenario, type, index));
	memcpy((*source)->now, values, sizeof(zeros));
	writer_offer(&sampler->writer, *source, sampler->time);
}

/* Returns whether any is above zero. */
static bool pick(u64 *values, enum record_type type, const u64 *attrs)
{
	const struct field *fields = record_layouts[type].fields;
	u64 any = 0;

	for (int i = 0; fields[i].name; i++) {
		values[i] = attrs[fields[i].attr];
		any |= values[i];
	}
	return any;
}

static void sample_port(struct sampler *sampler, u32 index)
{
	const struct port_state *port = &sampler->snapshot->ports[index];
	u64 stats[MAX_FIELDS] = {}, *total = sampler->total->now;

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		u64 values[MAX_FIELDS] = {};

		if (pick(values, RECORD_QUEUE, port->counters[prio]))
			values[QUEUE_LOSSLESS] = port->settings.prio[prio].pfc == 1;
		offer(sampler, RECORD_QUEUE, index * TC_LOSSLESS_PRIOS + prio, values);
		total[FABRIC_DROPS] += port_drops(port, prio);
		total[FABRIC_XOFF] += values[QUEUE_PAUSE_TX];
		total[FABRIC_MARKED] += values[QUEUE_MARKED];
	}
	pick(stats, RECORD_PORT, port->stats);
	offer(sampler, RECORD_PORT, index, stats);
	total[FABRIC_DROPS] += stats[PORT_UNCORRECTED];
}

static void sample_nic(struct sampler *sampler, u32 host)
{
	const struct field *fields = record_layouts[RECORD_NIC].fields;
	u64 values[MAX_FIELDS] = {};

	for (int i = 0; fields[i].name; i++)
		values[i] = nic_counter(&sampler->snapshot->nics[host], fields[i].name);
	offer(sampler, RECORD_NIC, host, values);
	sampler->total->now[FABRIC_CNPS] += values[NIC_CNP_SENT];
	sampler->total->now[FABRIC_RETRANSMITS] += values[NIC_RETRANSMITS];
}

static void note_qp(struct sampler *sampler, u32 node, const struct qp_state *qp)
{
	void *key = GSIZE_TO_POINTER((size_t)node << 32 | qp->qpn);
	struct source *source = g_tree_lookup(sampler->qps, key);

	if (!source) {
		source = source_new(&sampler->writer, RECORD_QP,
				    json_pack("{ss si}", "node",
					      sampler->scenario->nodes[node].name, "qpn", qp->qpn));
		g_tree_insert(sampler->qps, key, source);
	}
	source->now[QP_RATE] = qp->rate;
	source->now[QP_ALPHA] = qp->alpha;
}

/* A queue pair that is not seen again keeps these zeros, and is forgotten once they are out. */
static gboolean presume_closed(void *key, void *value, void *closed)
{
	struct source *source = value;

	if (!source->written[QP_RATE])
		g_ptr_array_add(closed, key);
	source->now[QP_RATE] = 0;
	source->now[QP_ALPHA] = 0;
	return FALSE;
}

static gboolean offer_qp(void *key, void *source, void *data)
{
	struct sampler *sampler = data;

	writer_offer(&sampler->writer, source, sampler->time);
	return FALSE;
}

static bool sample_qps(struct sampler *sampler, GError **error)
{
	g_autoptr(GArray) qps = g_array_new(FALSE, FALSE, sizeof(struct qp_state));
	g_autoptr(GPtrArray) closed = g_ptr_array_new();

	g_tree_foreach(sampler->qps, presume_closed, closed);
	for (guint i = 0; i < closed->len; i++)
		g_tree_remove(sampler->qps, closed->pdata[i]);

	for (u32 host = 0; host < sampler->scenario->n_hosts; host++) {
		u32 node = sampler->scenario->hosts[host];

		if (!qps_read(sampler->fabric, node, g_array_set_size(qps, 0), error))
			return false;
		for (guint i = 0; i < qps->len; i++)
			note_qp(sampler, node, &g_array_index(qps, struct qp_state, i));
	}
	g_tree_foreach(sampler->qps, offer_qp, sampler);
	return true;
}

static void sample_job(struct sampler *sampler, u32 index)
{
	const struct job *job = &sampler->scenario->jobs[index];
	const struct transfer *transfers = &sampler->traffic->transfers[job->first_flow];
	u64 values[MAX_FIELDS] = {};

	for (u32 i = 0; i < job->n_flows; i++) {
		values[JOB_BYTES] += transfers[i].bytes;
		values[JOB_RUNNING] += transfers[i].status == FLOW_RUNNING;
	}
	offer(sampler, RECORD_JOB, index, values);
}

bool sampler_take(struct sampler *sampler, u64 time, u32 top, GError **error)
{
	const struct scenario *scenario = sampler->scenario;

	sampler->time = time;
	if (!snapshot_read(sampler->snapshot, sampler->fabric, SNAPSHOT_QDISCS | SNAPSHOT_NICS,
			   error) || !sample_qps(sampler, error))
		return false;

	memset(sampler->total->now, 0, sizeof(sampler->total->now));
	for (u32 port = 0; port < scenario->n_ports; port++)
		sample_port(sampler, port);
	for (u32 host = 0; host < scenario->n_hosts; host++)
		sample_nic(sampler, host);
	for (u32 job = 0; sampler->traffic && job < scenario->n_jobs; job++)
		sample_job(sampler, job);
	return writer_flush(&sampler->writer, sampler->total, time, top) ||
	       system_fail(error, "cannot write the telemetry");
}

bool interval_parse(const char *text, u64 *interval, GError **error)
{
	if (!text || (unit_parse(UNIT_TIME, text, interval) && *interval >= MIN_INTERVAL_NS &&
		      *interval <= MAX_INTERVAL_NS))
		return true;
	g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT,
		    "--interval takes a time from 1us to 3600s, with its unit, and not \"%s\"",
		    text);
	return false;
}
