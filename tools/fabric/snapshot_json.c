// SPDX-License-Identifier: GPL-2.0
/* A snapshot as JSON. Every number is the kernel's own, in the units of the netlink interface. */

#include "snapshot.h"

const char *const port_setting_names[] = {
	[TCA_LOSSLESS_PORT_RATE]	= "rate",
	[TCA_LOSSLESS_PORT_DELAY]	= "delay",
	[TCA_LOSSLESS_PORT_TRUST]	= "trust",
	[TCA_LOSSLESS_PORT_ECN_AT]	= "ecn_at",
	[TCA_LOSSLESS_PORT_WD_ACTION]	= "watchdog_action",
	[TCA_LOSSLESS_PORT_WD_DETECT]	= "watchdog_detect",
	[TCA_LOSSLESS_PORT_WD_RESTORE]	= "watchdog_restore",
	[TCA_LOSSLESS_PORT_RX_RATE]	= "rx_rate",
	[TCA_LOSSLESS_PORT_STORM_TIME]	= "storm_prevention",
	[TCA_LOSSLESS_PORT_LOSS]	= "loss",
	[TCA_LOSSLESS_PORT_CORRECTED]	= "corrected",
	[TCA_LOSSLESS_PORT_SEED]	= "seed",
	[TCA_LOSSLESS_PORT_TRIM]	= "trim",
	[TCA_LOSSLESS_PORT_TRIM_DSCP]	= "trim_dscp",
	[TCA_LOSSLESS_PORT_BALANCE]	= "balance",
	[TCA_LOSSLESS_PORT_FLOWLET_GAP]	= "flowlet_gap",
};

const char *const prio_setting_names[] = {
	[TCA_LOSSLESS_PRIO_INDEX]	= "prio",
	[TCA_LOSSLESS_PRIO_PFC]		= "pfc",
	[TCA_LOSSLESS_PRIO_XOFF]	= "xoff",
	[TCA_LOSSLESS_PRIO_XON]		= "xon",
	[TCA_LOSSLESS_PRIO_XON_OFFSET]	= "xon_offset",
	[TCA_LOSSLESS_PRIO_HEADROOM]	= "headroom",
	[TCA_LOSSLESS_PRIO_RESERVED]	= "reserved",
	[TCA_LOSSLESS_PRIO_ALPHA]	= "alpha",
	[TCA_LOSSLESS_PRIO_LIMIT]	= "limit",
	[TCA_LOSSLESS_PRIO_ECN]		= "ecn",
	[TCA_LOSSLESS_PRIO_ECN_MIN]	= "ecn_min",
	[TCA_LOSSLESS_PRIO_ECN_MAX]	= "ecn_max",
	[TCA_LOSSLESS_PRIO_ECN_PROB]	= "ecn_probability",
	[TCA_LOSSLESS_PRIO_WEIGHT]	= "weight",
};

const char *const port_stat_names[] = {
	[TCA_LOSSLESS_STATS_POOL_SIZE]		= "pool_size",
	[TCA_LOSSLESS_STATS_POOL_RESERVED]	= "pool_reserved",
	[TCA_LOSSLESS_STATS_POOL_USED]		= "pool_used",
	[TCA_LOSSLESS_STATS_POOL_PEAK]		= "pool_peak",
	[TCA_LOSSLESS_STATS_POOL_HEADROOM_USED]	= "pool_headroom_used",
	[TCA_LOSSLESS_STATS_POOL_HEADROOM_PEAK]	= "pool_headroom_peak",
	[TCA_LOSSLESS_STATS_CONTROL_IGNORED]	= "control_ignored",
	[TCA_LOSSLESS_STATS_LATE_NS]		= "late_ns",
	[TCA_LOSSLESS_STATS_LATE_FRAMES]	= "late_frames",
	[TCA_LOSSLESS_STATS_FEC_CORRECTED]	= "fec_corrected",
	[TCA_LOSSLESS_STATS_FEC_UNCORRECTED]	= "fec_uncorrected",
	[TCA_LOSSLESS_STATS_STORMS_PREVENTED]	= "storms_prevented",
	[TCA_LOSSLESS_STATS_DISABLED]		= "disabled",
};

const char *const prio_counter_names[] = {
	[TCA_LOSSLESS_COUNTER_PACKETS]		= "packets",
	[TCA_LOSSLESS_COUNTER_BYTES]		= "bytes",
	[TCA_LOSSLESS_COUNTER_DROPS]		= "drops",
	[TCA_LOSSLESS_COUNTER_ECN_MARKED]	= "ecn_marked",
	[TCA_LOSSLESS_COUNTER_EGRESS_BYTES]	= "egress_bytes",
	[TCA_LOSSLESS_COUNTER_EGRESS_PEAK]	= "egress_peak",
	[TCA_LOSSLESS_COUNTER_PAUSE_RX]		= "pause_rx",
	[TCA_LOSSLESS_COUNTER_PAUSED_NS]	= "paused_ns",
	[TCA_LOSSLESS_COUNTER_PAUSED]		= "paused",
	[TCA_LOSSLESS_COUNTER_WD_EVENTS]	= "watchdog_events",
	[TCA_LOSSLESS_COUNTER_WD_RESTORES]	= "watchdog_restores",
	[TCA_LOSSLESS_COUNTER_WD_DROPS]		= "watchdog_drops",
	[TCA_LOSSLESS_COUNTER_RX_PACKETS]	= "rx_packets",
	[TCA_LOSSLESS_COUNTER_RX_BYTES]		= "rx_bytes",
	[TCA_LOSSLESS_COUNTER_RX_DROPS]		= "rx_drops",
	[TCA_LOSSLESS_COUNTER_HEADROOM_DROPS]	= "headroom_drops",
	[TCA_LOSSLESS_COUNTER_INGRESS_BYTES]	= "ingress_bytes",
	[TCA_LOSSLESS_COUNTER_INGRESS_PEAK]	= "ingress_peak",
	[TCA_LOSSLESS_COUNTER_HEADROOM_PEAK]	= "headroom_peak",
	[TCA_LOSSLESS_COUNTER_THRESHOLD]	= "threshold",
	[TCA_LOSSLESS_COUNTER_PAUSE_TX]		= "pause_tx",
	[TCA_LOSSLESS_COUNTER_PAUSING_NS]	= "pausing_ns",
	[TCA_LOSSLESS_COUNTER_PAUSING]		= "pausing",
	[TCA_LOSSLESS_COUNTER_TRIMMED]		= "trimmed",
};

static json_t *numbers_json(const u64 *values, const char *const *names, int max)
{
	json_t *object = json_object();

	for (int type = 0; type <= max; type++)
		if (names[type] && values[type] != TC_LOSSLESS_AUTO)
			json_object_set_new(object, names[type],
					    json_integer((json_int_t)values[type]));
	return object;
}

static json_t *options_json(const struct port_state *port)
{
	const struct lossless_settings *settings = &port->settings;
	json_t *options = numbers_json(settings->attr, port_setting_names, TCA_LOSSLESS_PORT_MAX);
	json_t *map = json_array(), *prios = json_array();

	if (port->pool != TC_LOSSLESS_AUTO)
		json_object_set_new(options, "pool", json_integer((json_int_t)port->pool));
	json_object_set_new(options, "shared_headroom",
			    json_integer((json_int_t)port->shared_headroom));
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		json_array_append_new(map, json_integer(settings->dscp_prio[dscp]));
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		json_array_append_new(prios, numbers_json(settings->prio[prio].attr,
							  prio_setting_names,
							  TCA_LOSSLESS_PRIO_MAX));
	json_object_set_new(options, "dscp_prio", map);
	json_object_set_new(options, "prios", prios);
	return options;
}

static json_t *counters_json(const struct port_state *port)
{
	json_t *counters = json_array();

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		json_array_append_new(counters, numbers_json(port->counters[prio],
							     prio_counter_names,
							     TCA_LOSSLESS_COUNTER_MAX));
	return counters;
}

static json_t *port_json(const struct snapshot *snapshot, u32 index)
{
	const struct scenario *scenario = snapshot->scenario;
	const struct port *peer = &scenario->ports[port_peer(index)];
	const struct port_state *state = &snapshot->ports[index];
	json_t *port = json_pack("{s:s, s:s, s:s, s:b, s:i, s:I, s:I}",
				 "name", scenario->ports[index].name,
				 "peer", scenario->nodes[peer->node].name, "peer_port", peer->name,
				 "up", state->up, "mtu", state->mtu,
				 "device_drops", (json_int_t)state->device_drops,
				 "carrier_ups", (json_int_t)state->carrier_ups);

	if (state->lossless) {
		json_object_set_new(port, "options", options_json(state));
		json_object_set_new(port, "stats", numbers_json(state->stats, port_stat_names,
								TCA_LOSSLESS_STATS_MAX));
		json_object_set_new(port, "counters", counters_json(state));
	}
	return port;
}

static json_t *nic_json(const struct snapshot *snapshot, u32 node)
{
	const struct scenario *scenario = snapshot->scenario;
	const struct nic_state *nic = &snapshot->nics[scenario->nodes[node].number];
	g_autofree char *address = host_address(scenario, node);
	g_autofree char *name = nic_name(scenario, node);
	json_t *settings = json_object(), *counters = json_object();

	for (guint i = 0; i < nic->settings->len; i++) {
		const struct nic_setting *s = &g_array_index(nic->settings, struct nic_setting, i);

		json_object_set_new(settings, s->name, json_string(s->value));
	}
	for (guint i = 0; i < nic->counters->len; i++) {
		const struct nic_counter *c = &g_array_index(nic->counters, struct nic_counter, i);

		json_object_set_new(counters, c->name, json_integer((json_int_t)c->value));
	}
	return json_pack("{ss ss so* so so}", "device", name, "address", address, "gid_index",
			 nic->gid_index == NO_INDEX ? NULL : json_integer(nic->gid_index),
			 "settings", settings, "counters", counters);
}

static json_t *node_json(const struct snapshot *snapshot, u32 index)
{
	const struct node *node = &snapshot->scenario->nodes[index];
	json_t *ports = json_array();

	for (u32 i = 0; i < node->n_ports; i++)
		json_array_append_new(ports, port_json(snapshot, node->ports[i]));
	return json_pack("{ss ss so* so}", "name", node->name,
			 "kind", node->is_switch ? "switch" : "host",
			 "nic", node->is_switch ? NULL : nic_json(snapshot, index), "ports", ports);
}

/* Node by node: a large fabric as one tree would take gigabytes. */
bool snapshot_write(const struct snapshot *snapshot, u32 only, FILE *out)
{
	const char *separator = "\n";

	fprintf(out, "{\"version\":%d,\"nodes\":[", SNAPSHOT_VERSION);
	for (u32 index = 0; index < snapshot->scenario->n_nodes; index++) {
		json_auto_t *node = NULL;

		if (only != NO_INDEX && index != only)
			continue;
		node = node_json(snapshot, index);
		fputs(separator, out);
		json_dumpf(node, out, JSON_COMPACT);
		separator = ",\n";
	}
	fputs("\n]}\n", out);
	return !ferror(out);
}
