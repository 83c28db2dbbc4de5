// SPDX-License-Identifier: GPL-2.0
/* A SONiC switch: its ports, each with a host, or its settings on the switches of a topology. */

#include <stdlib.h>

#include "graph.h"
#include "scenario/keys.h"
#include "sonic.h"

#define AUTO		TC_LOSSLESS_AUTO
#define BYTES		RANGE(UNIT_SIZE, 0, TC_LOSSLESS_MAX_SIZE)
#define CLASS		RANGE(UNIT_COUNT, 0, 15)
#define WATCHDOG_TIME	RANGE(UNIT_TIME, TC_LOSSLESS_MIN_TIME, TC_LOSSLESS_MAX_TIME)
#define ROCE_DSCP	26
#define CNP_DSCP	48

struct sonic_port {
	const char *name;
	const json_t *row, *qos;
	u8 pfc;			/* a bit for each priority */
	u8 dscp_prio[TC_LOSSLESS_DSCPS];
};

static json_t *indexed_row(const struct sonic *s, const char *table, const char *port, u32 index)
{
	g_autofree char *key = g_strdup_printf("%s|%u", port, index);

	return sonic_row(s, table, key);
}

/* A port's own map, or the switch's. */
static json_t *map_of(struct sonic *s, const struct sonic_port *port, const char *field,
		      const char *table)
{
	return sonic_follow(s, sonic_text(port->qos, field) ? port->qos :
			       sonic_row(s, "PORT_QOS_MAP", "global"), field, table);
}

static u32 look_up(struct sonic *s, const json_t *map, u32 from, u32 absent)
{
	return sonic_number(s, map, UNIT_TEXT(UNIT_COUNT, from), "", CLASS, absent);
}

/* A file of buffers alone shows its lossless groups by their headroom, or by "NULL". */
static bool has_headroom(struct sonic *s, const char *port, u32 prio)
{
	const json_t *group = indexed_row(s, "BUFFER_PG", port, prio);

	return !g_strcmp0(sonic_text(group, "profile"), "NULL") ||
	       sonic_text(sonic_follow(s, group, "profile", "BUFFER_PROFILE"), "xoff");
}

static void read_pfc(struct sonic *s, struct sonic_port *port)
{
	const char *enabled = sonic_text(port->qos, "pfc_enable") ?: "";
	g_auto(GStrv) prios = g_strsplit(enabled, ",", -1);
	guint64 prio;

	for (char **text = prios; *text && !*s->import->error; text++) {
		if (g_ascii_string_to_unsigned(g_strstrip(*text), 10, 0, 7, &prio, NULL))
			port->pfc |= BIT(prio);
		else
			import_fail(s->import, sonic_line(s, "pfc_enable", enabled),
				    "pfc_enable is \"%s\", but must list priorities from 0 to 7",
				    enabled);
	}
	for (prio = 0; prio < TC_LOSSLESS_PRIOS && !sonic_table(s, "PORT_QOS_MAP"); prio++)
		port->pfc |= has_headroom(s, port->name, prio) << prio;
}

static u32 stock_class(u32 dscp)
{
	static const u8 classes[][2] = { { 3, 3 }, { 4, 4 },  { 5, 2 },
					 { 8, 0 }, { 46, 5 }, { 48, 6 } };

	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (classes[i][0] == dscp)
			return classes[i][1];
	return 1;
}

/* SONiC has a class, a queue and an ingress group where we have one priority. */
static void read_maps(struct sonic *s, struct sonic_port *port)
{
	const json_t *classes = map_of(s, port, "dscp_to_tc_map", "DSCP_TO_TC_MAP");
	const json_t *queues = map_of(s, port, "tc_to_queue_map", "TC_TO_QUEUE_MAP");
	const json_t *groups = map_of(s, port, "tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP");
	const json_t *paused = map_of(s, port, "pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE");
	bool is_stock = !sonic_table(s, "DSCP_TO_TC_MAP");

	if (is_stock)
		sonic_note_once(s, "there is no DSCP_TO_TC_MAP, so SONiC's stock map is assumed");
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++) {
		u32 class = look_up(s, classes, dscp, is_stock ? stock_class(dscp) : 0);
		u32 queue = look_up(s, queues, class, class),
		    group = look_up(s, groups, class, class);
		bool by_group = queue >= TC_LOSSLESS_PRIOS ||
				(port->pfc & (BIT(queue) | BIT(group)));

		port->dscp_prio[dscp] = MIN(by_group ? group : queue, TC_LOSSLESS_PRIOS - 1);
		if (port->dscp_prio[dscp] != queue)
			sonic_note_once(
				s, "class %u has queue %u but group %u; it is priority %u here",
				class, queue, group, port->dscp_prio[dscp]);
	}
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if ((port->pfc & BIT(prio)) && look_up(s, paused, prio, prio) != prio)
			sonic_note_once(s, "PFC priority %u pauses another queue, but its own here",
					prio);
}

static struct doc *write_maps(const struct sonic *s, const struct sonic_port *port)
{
	struct doc *settings = doc_new(DOC_MAP, s->import->input->file, 0);
	g_autoptr(GString) dscps = g_string_new(NULL), pfc = g_string_new("all:off");
	u32 counts[TC_LOSSLESS_PRIOS] = {}, usual = 0;

	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (++counts[port->dscp_prio[dscp]] > counts[usual])
			usual = port->dscp_prio[dscp];
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (port->dscp_prio[dscp] != usual)
			g_string_append_printf(dscps, " %u:%u", dscp, port->dscp_prio[dscp]);
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (port->pfc & BIT(prio))
			g_string_append_printf(pfc, " %u:on", prio);
	doc_add_text(settings, "dscp-prio", "all:%u%s", usual, dscps->str);
	doc_add_text(settings, "prio-pfc", "%s", pfc->str);
	return settings;
}

static struct buffer_profile read_profile(struct sonic *s, const json_t *row)
{
	const char *dynamic = sonic_text(row, "dynamic_th");
	struct buffer_profile profile = {
		.size = sonic_number(s, row, "size", "", BYTES, AUTO),
		.xon = sonic_number(s, row, "xon", "", BYTES, AUTO),
		.xoff = sonic_number(s, row, "xoff", "", BYTES, AUTO),
		.xon_offset = sonic_number(s, row, "xon_offset", "", BYTES, AUTO),
		.static_th = sonic_number(s, row, "static_th", "", BYTES, AUTO),
		.alpha = dynamic ? buffer_alpha(dynamic) : AUTO,
	};

	if (!profile.alpha && !*s->import->error)
		import_fail(s->import, sonic_line(s, "dynamic_th", dynamic),
			    "dynamic_th is \"%s\", but must be from -8 to 7", dynamic);
	return profile;
}

/* We account a lossless frame at its ingress group, and a lossy one at its egress queue. */
static void write_buffer(struct sonic *s, const struct sonic_port *port, u32 index,
			 struct doc *prio)
{
	bool is_lossless = port->pfc & BIT(index);
	const json_t *user = indexed_row(s, is_lossless ? "BUFFER_PG" : "BUFFER_QUEUE", port->name,
					 index);
	const json_t *row = sonic_follow(s, user, "profile", "BUFFER_PROFILE");
	struct buffer_profile profile;

	if (is_lossless && !sonic_text(row, "xoff"))
		sonic_note_once(s,
				"lossless groups with no headroom profile get automatic headroom");
	if (is_lossless && !row)
		row = json_object_iter_value(json_object_iter(
			sonic_table(s, "DEFAULT_LOSSLESS_BUFFER_PARAMETER")));
	profile = read_profile(s, row);
	if (sonic_text(row, "default_dynamic_th"))
		profile.alpha = buffer_alpha(sonic_text(row, "default_dynamic_th")) ?: AUTO;

	if (is_lossless) {
		buffer_profile_write(&profile, prio);
		return;
	}
	if (profile.size != AUTO)
		doc_add_number(prio, "reserved", UNIT_SIZE, profile.size);
	if (profile.alpha != AUTO)
		doc_add_number(prio, "alpha", UNIT_FRACTION, profile.alpha);
	else if (profile.static_th != AUTO)
		doc_add_number(prio, "limit", UNIT_SIZE, profile.static_th);
}

static void write_ecn(struct sonic *s, const json_t *queue, struct doc *prio)
{
	const json_t *wred = sonic_follow(s, queue, "wred_profile", "WRED_PROFILE");
	const char *mode = sonic_text(wred, "ecn") ?: "ecn_none";
	struct doc *ecn;

	/* Traffic without a policer is green. */
	if (!strstr(mode, "green") && !strstr(mode, "all")) {
		if (wred)
			sonic_note_once(s, "WRED that drops instead of marking is left out");
		doc_add_text(prio, "ecn", "off");
		return;
	}
	ecn = doc_add(prio, "ecn", DOC_MAP);
	if (sonic_text(wred, "green_min_threshold"))
		doc_add_number(ecn, "min", UNIT_SIZE,
			       sonic_number(s, wred, "green_min_threshold", "", BYTES, 0));
	if (sonic_text(wred, "green_max_threshold"))
		doc_add_number(ecn, "max", UNIT_SIZE,
			       sonic_number(s, wred, "green_max_threshold", "", BYTES, 0));
	doc_add_number(ecn, "probability", UNIT_FRACTION,
		       sonic_number(s, wred, "green_drop_probability", "%",
				    RANGE(UNIT_FRACTION, 0, TC_LOSSLESS_ONE), TC_LOSSLESS_ONE));
}

static void write_scheduler(struct sonic *s, const json_t *queue, struct doc *prio)
{
	const json_t *scheduler = sonic_follow(s, queue, "scheduler", "SCHEDULER");

	if (sonic_text(scheduler, "pir") || sonic_text(scheduler, "cir"))
		sonic_note_once(s, "the shapers (cir, pir) of SCHEDULER are left out");
	if (same_word(sonic_text(scheduler, "type") ?: "", "strict"))
		doc_add_text(prio, "weight", "strict");
	else if (scheduler)
		doc_add_number(prio, "weight", UNIT_COUNT,
			       sonic_number(s, scheduler, "weight", "",
					    RANGE(UNIT_COUNT, 1, TC_LOSSLESS_MAX_WEIGHT), 1));
}

static void write_watchdog(struct sonic *s, const struct sonic_port *port, struct doc *settings)
{
	const json_t *row = sonic_row(s, "PFC_WD", port->name);
	u64 detect = sonic_number(s, row, "detection_time", "ms", WATCHDOG_TIME, 0);
	u64 restore = sonic_number(s, row, "restoration_time", "ms", WATCHDOG_TIME, 0);
	struct doc *watchdog;

	if (!sonic_table(s, "PFC_WD") && !sonic_table(s, "PORT")) {
		sonic_note_once(s, "this part of a configuration has no PFC_WD; the watchdog stays "
				   "on");
		return;
	}
	if (!detect) {
		doc_add_text(settings, "watchdog", "off");
		return;
	}
	watchdog = doc_add(settings, "watchdog", DOC_MAP);
	doc_add_number(watchdog, "detect", UNIT_TIME, detect);
	if (restore)
		doc_add_number(watchdog, "restore", UNIT_TIME, restore);
	doc_add_text(watchdog, "action", "%s", sonic_text(row, "action") ?: "drop");
}

static struct doc *write_switch_port(struct sonic *s, const struct sonic_port *port)
{
	struct doc *settings = write_maps(s, port), *prios = doc_add(settings, "prio", DOC_MAP);
	bool knows_queues = sonic_table(s, "QUEUE") || sonic_table(s, "PORT");

	if (!knows_queues)
		sonic_note_once(s, "this part of a configuration has no QUEUE; ECN keeps our "
				   "defaults");
	for (u32 index = 0; index < TC_LOSSLESS_PRIOS; index++) {
		const json_t *queue = indexed_row(s, "QUEUE", port->name, index);
		struct doc *prio = doc_add(prios, UNIT_TEXT(UNIT_COUNT, index), DOC_MAP);

		write_buffer(s, port, index, prio);
		write_scheduler(s, queue, prio);
		if (knows_queues)
			write_ecn(s, queue, prio);
	}
	write_watchdog(s, port, settings);
	if (!g_strcmp0(sonic_text(port->row, "pfc_asym"), "on"))
		sonic_note_once(s, "asymmetric PFC is left out");
	if (sonic_text(port->qos, "dot1p_to_tc_map"))
		sonic_note_once(s, "dot1p_to_tc_map is left out, as the fabric is routed and "
				   "untagged");
	return settings;
}

static int by_port_name(const void *a, const void *b)
{
	return strverscmp(((const struct sonic_port *)a)->name,
			  ((const struct sonic_port *)b)->name);
}

/* The names in PORT or, in a part of a configuration, in the tables that it has. */
static json_t *port_names(const struct sonic *s)
{
	const char *const *tables = sonic_table(s, "PORT") ? WORDS("PORT") :
				    sonic_table(s, "PORT_QOS_MAP") ? WORDS("PORT_QOS_MAP") :
				    WORDS("BUFFER_PG", "QUEUE", "PFC_WD");
	json_t *names = json_object(), *row;
	const char *key;

	for (; *tables; tables++) {
		json_object_foreach(sonic_table(s, *tables), key, row) {
			g_autofree char *name = g_strndup(key, strcspn(key, "|"));

			if (word_index(name, WORDS("global", "cpu")) < 0)
				json_object_set_new(names, name, json_true());
		}
	}
	return names;
}

static GArray *read_ports(struct sonic *s, json_t *names)
{
	GArray *ports = g_array_new(FALSE, FALSE, sizeof(struct sonic_port));
	g_autoptr(GPtrArray) down = g_ptr_array_new();
	json_t *prios = json_array(), *unused;
	const char *name;
	u8 any_pfc = 0;

	json_object_foreach(names, name, unused) {
		struct sonic_port port = {
			.name = name,
			.row = sonic_row(s, "PORT", name),
			.qos = sonic_row(s, "PORT_QOS_MAP", name),
		};
		const char *status = sonic_text(port.row, "admin_status");

		read_pfc(s, &port);
		any_pfc |= port.pfc;
		if (status ? !same_word(status, "up") : !port.qos && sonic_table(s, "PORT_QOS_MAP"))
			g_ptr_array_add(down, (char *)name);
		else
			g_array_append_val(ports, port);
	}
	g_array_sort(ports, by_port_name);
	import_note_names(s->import, "left out, as they are down", down);

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (any_pfc & BIT(prio))
			json_array_append_new(prios, json_integer(prio));
	json_object_set_new(s->import->summary, "lossless_prios", prios);
	json_object_set_new(s->import->summary, "ports", json_integer(ports->len));
	return ports;
}

static void add_star(struct sonic *s, const GArray *ports)
{
	const json_t *cables =
		json_object_iter_value(json_object_iter(sonic_table(s, "CABLE_LENGTH")));
	AUTO_FREE(graph) graph = graph_new(s->import);

	graph_add_node(graph, "sw0", NODE_SWITCH, 0);
	for (u32 i = 0; i < ports->len; i++) {
		const struct sonic_port *port = &g_array_index(ports, struct sonic_port, i);
		u64 rate =
			sonic_number(s, port->row, "speed", "mbit",
				     RANGE(UNIT_RATE, TC_LOSSLESS_MIN_RATE, TC_LOSSLESS_MAX_RATE),
				     0);
		u64 delay = sonic_number(s, cables, port->name, "",
					 RANGE(UNIT_LENGTH, 0, TC_LOSSLESS_MAX_DELAY), AUTO);
		u64 mtu = sonic_number(s, port->row, "mtu", "", &link_mtu_range, 0);
		g_autofree char *host = g_strdup_printf("h%u", i);
		struct doc *link;

		graph_add_node(graph, host, NODE_HOST, 0);
		link = graph_add_link(graph, WORDS(host, "sw0"), WORDS("eth0", port->name), 0);
		if (rate)
			doc_add_number(link, "rate", UNIT_RATE, rate);
		else
			sonic_note_once(s, "ports with no speed are 100G");
		if (delay != AUTO)
			doc_add_number(link, "cable", UNIT_LENGTH, delay);
		if (mtu)
			doc_add_number(link, "link-mtu", UNIT_COUNT, mtu);
	}
	graph_finish(graph);
}

/* Takes @settings. Equal ones share an override, which @seen finds by its text. */
static struct doc *override_for(struct sonic *s, GHashTable *seen, struct doc *settings)
{
	g_autofree char *text = yaml_write(settings);
	struct doc *override = g_hash_table_lookup(seen, text);

	if (!override) {
		override = import_add_item(s->import, "overrides", 0);
		doc_add(override, "where", DOC_LIST);
		g_ptr_array_extend_and_steal(override->items, g_steal_pointer(&settings->items));
		g_hash_table_insert(seen, g_steal_pointer(&text), override);
	}
	doc_free(settings);
	return doc_get(override, "where");
}

/* Each host classifies and pauses as the port that it is on does. */
static void configure_star(struct sonic *s, const GArray *ports, GHashTable *seen)
{
	for (u32 i = 0; i < ports->len && !*s->import->error; i++) {
		const struct sonic_port *port = &g_array_index(ports, struct sonic_port, i);

		doc_add_text(override_for(s, seen, write_switch_port(s, port)), NULL, "sw0:%s",
			     port->name);
		doc_add_text(override_for(s, seen, write_maps(s, port)), NULL, "h%u", i);
	}
}

/* On a topology from elsewhere, every switch port gets the settings that most ports here have. */
static void configure_fabric(struct sonic *s, const GArray *ports, GHashTable *seen)
{
	g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct sonic_port *usual = &g_array_index(ports, struct sonic_port, 0);
	u32 most = 0;

	for (u32 i = 0; i < ports->len && !*s->import->error; i++) {
		const struct sonic_port *port = &g_array_index(ports, struct sonic_port, i);
		AUTO_FREE(doc) settings = write_switch_port(s, port);
		char *text = yaml_write(settings);
		u32 count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, text)) + 1;

		g_hash_table_insert(counts, text, GUINT_TO_POINTER(count));
		if (count > most) {
			most = count;
			usual = port;
		}
	}
	doc_add_text(override_for(s, seen, write_switch_port(s, usual)), NULL, "switches");
	doc_add_text(override_for(s, seen, write_maps(s, usual)), NULL, "hosts");
	import_note(s->import, 0,
		    "every switch port gets the QoS of %s, which %u of %u ports share; speeds, "
		    "cables and MTUs are the topology's",
		    usual->name, most, ports->len);
}

/* SONiC's pool is the shared part alone. Ours holds the reserves and the headroom too. */
static void write_pool(struct sonic *s)
{
	const json_t *pool = sonic_row(s, "BUFFER_POOL", "ingress_lossless_pool");
	u64 size = sonic_number(s, pool, "size", "", &pool_range, 0);
	u64 shared_headroom = sonic_number(s, pool, "xoff", "", &pool_range, 0), reserved = 0;
	AUTO_FREE(scenario) fabric = size ? import_preview(s->import) : NULL;

	if (sonic_table(s, "BUFFER_POOL"))
		sonic_note_once(
			s, size ? "all traffic shares one pool, sized after ingress_lossless_pool" :
				  "ingress_lossless_pool has no size, so the pool fits the ports");
	if (!fabric)
		return;
	for (u32 i = 0; i < fabric->n_switches; i++) {
		struct lossless_demand demand = switch_demand(fabric, fabric->switches[i]);

		reserved = MAX(reserved,
			       lossless_pool_layout(&demand, AUTO, shared_headroom).reserved);
	}
	doc_add_number(import_role(s->import, "switch"), "pool", UNIT_SIZE, size + reserved);
	if (shared_headroom)
		doc_add_number(import_role(s->import, "switch"), "shared-headroom", UNIT_SIZE,
			       shared_headroom);
}

/* A DSCP that is lossless on every port: RoCE's usual one, or else the lowest priority's. */
static u32 lossless_dscp(const GArray *ports)
{
	for (u32 n = 0; n <= TC_LOSSLESS_DSCPS; n++) {
		u32 dscp = n ? n - 1 : ROCE_DSCP, i;

		for (i = 0; i < ports->len; i++) {
			const struct sonic_port *port = &g_array_index(ports, struct sonic_port, i);

			if (!(port->pfc & BIT(port->dscp_prio[dscp])))
				break;
		}
		if (i == ports->len && dscp != CNP_DSCP)
			return dscp;
	}
	return NO_INDEX;
}

static void note_tables(struct sonic *s)
{
	const char *const *used =
		WORDS("PORT", "CABLE_LENGTH", "PORT_QOS_MAP", "DSCP_TO_TC_MAP", "TC_TO_QUEUE_MAP",
		      "TC_TO_PRIORITY_GROUP_MAP", "QUEUE", "MAP_PFC_PRIORITY_TO_QUEUE", "SCHEDULER",
		      "WRED_PROFILE", "BUFFER_POOL", "BUFFER_PROFILE", "BUFFER_PG", "BUFFER_QUEUE",
		      "DEFAULT_LOSSLESS_BUFFER_PARAMETER", "PFC_WD");
	g_autoptr(GString) unused = g_string_new(NULL);
	const char *name;
	json_t *table;

	json_object_foreach(s->tables, name, table)
		if (!g_strv_contains(used, name))
			g_string_append_printf(unused, " %s", name);
	if (unused->len)
		import_note(s->import, 0, "tables left out:%s", unused->str);
	if (sonic_row(s, "PFC_WD", "GLOBAL"))
		import_note(s->import, 0,
			    "PFC_WD's GLOBAL row is left out: our watchdog does not poll");
}

static void import_ports(struct sonic *s, GArray *ports)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (u32 i = 0; i < ports->len; i++)
		read_maps(s, &g_array_index(ports, struct sonic_port, i));
	s->import->lossless_dscp = lossless_dscp(ports);
	if (doc_get(s->import->doc, "topology")) {
		configure_fabric(s, ports, seen);
	} else {
		add_star(s, ports);
		configure_star(s, ports, seen);
	}
	write_pool(s);
	note_tables(s);
}

void import_sonic(struct import *import)
{
	g_autoptr(GHashTable) noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_auto_t *tables = sonic_read_tables(import);
	struct sonic s = { .import = import, .tables = tables, .noted = noted };
	json_auto_t *names = port_names(&s);
	g_autoptr(GArray) ports = NULL;

	if (json_object_size(names) > TC_LOSSLESS_MAX_PORTS)
		import_fail(import, 1, "more than the limit of %d ports", TC_LOSSLESS_MAX_PORTS);
	if (*import->error)
		return;
	ports = read_ports(&s, names);
	if (ports->len)
		import_ports(&s, ports);
	else
		import_fail(import, 1,
			    "no port is up in PORT, PORT_QOS_MAP, BUFFER_PG or QUEUE; %s",
			    "is this SONiC's config_db.json?");
}
