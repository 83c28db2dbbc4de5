// SPDX-License-Identifier: GPL-2.0
/* A SONiC switch: its ports, each with a host, or its settings on the switches of a topology. */

#include <stdlib.h>

#include "graph.h"
#include "scenario/keys.h"
#include "sonic.h"

#define ROCE_DSCP	26
#define CNP_DSCP	48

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

		sonic_read_pfc(s, &port);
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
					 RANGE(UNIT_LENGTH, 0, TC_LOSSLESS_MAX_DELAY),
					 TC_LOSSLESS_AUTO);
		u64 mtu = sonic_number(s, port->row, "mtu", "", &link_mtu_range, 0);
		g_autofree char *host = g_strdup_printf("h%u", i);
		struct doc *link;

		graph_add_node(graph, host, NODE_HOST, 0);
		link = graph_add_link(graph, WORDS(host, "sw0"), WORDS("eth0", port->name), 0);
		if (rate)
			doc_add_number(link, "rate", UNIT_RATE, rate);
		else
			sonic_note_once(s, "ports with no speed are 100G");
		if (delay != TC_LOSSLESS_AUTO)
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

		doc_add_text(override_for(s, seen, sonic_write_port(s, port)), NULL, "sw0:%s",
			     port->name);
		doc_add_text(override_for(s, seen, sonic_write_maps(s, port)), NULL, "h%u", i);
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
		AUTO_FREE(doc) settings = sonic_write_port(s, port);
		char *text = yaml_write(settings);
		u32 count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, text)) + 1;

		g_hash_table_insert(counts, text, GUINT_TO_POINTER(count));
		if (count > most) {
			most = count;
			usual = port;
		}
	}
	doc_add_text(override_for(s, seen, sonic_write_port(s, usual)), NULL, "switches");
	doc_add_text(override_for(s, seen, sonic_write_maps(s, usual)), NULL, "hosts");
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

		reserved = MAX(
			reserved,
			lossless_pool_layout(&demand, TC_LOSSLESS_AUTO, shared_headroom).reserved);
	}
	doc_add_number(import_role(s->import, "switch"), "pool", UNIT_SIZE, size + reserved);
	if (shared_headroom)
		doc_add_number(import_role(s->import, "switch"), "shared-headroom", UNIT_SIZE,
			       shared_headroom);
}

/* A DSCP that is lossless on every port: RoCE's usual one, or else the lowest. */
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
		sonic_read_maps(s, &g_array_index(ports, struct sonic_port, i));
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
