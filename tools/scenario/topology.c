// SPDX-License-Identifier: GPL-2.0
/* The "topology" key: nodes, links, their names and their tiers. */

#include "patch.h"
#include "topology.h"

#define DEFAULT_RATE		(100000000000ULL / 8)
#define MAX_ID_BYTES		40
/* What Linux wants above the payload before it allows a RoCE MTU, rounded up. */
#define ROCE_HEADER_ROOM	104

static const struct nic_settings no_nic_settings;

static struct node *node_at(const struct topology *t, u32 index)
{
	return &g_array_index(t->nodes, struct node, index);
}

static struct port *port_at(const struct topology *t, u32 index)
{
	return &g_array_index(t->ports, struct port, index);
}

static const char *keep_text(struct scenario *scenario, const char *text)
{
	return scenario_share(scenario, text, strlen(text) + 1);
}

u32 topology_add_node(struct topology *t, const struct doc *at, const char *name, bool is_switch)
{
	struct scenario *scenario = t->scenario;
	u32 *count = is_switch ? &scenario->n_switches : &scenario->n_hosts;
	u32 limit = is_switch ? MAX_SWITCHES : MAX_HOSTS, index = t->nodes->len;
	struct node node = {
		.is_switch = is_switch,
		.number = *count,
		.settings = { .pool = TC_LOSSLESS_AUTO, .nic = &no_nic_settings },
	};

	if (*count == limit)
		doc_fail(t->error, at, "more than the limit of %u %s", limit,
			 is_switch ? "switches" : "hosts");
	if (g_hash_table_contains(scenario->node_by_name, name))
		doc_fail(t->error, at, "there are two nodes named \"%s\"", name);
	if (*t->error || !check_name(at, name, t->error))
		return NO_INDEX;

	node.name = keep_text(scenario, name);
	g_hash_table_insert(scenario->node_by_name, (char *)node.name, GUINT_TO_POINTER(index));
	g_array_append_val(t->nodes, node);
	scenario->nodes = node_at(t, 0);
	scenario->n_nodes++;
	(*count)++;
	return index;
}

u32 topology_add_link(struct topology *t, const struct doc *at, u32 a, u32 b)
{
	const u32 ends[] = { a, b };

	if (t->ports->len == 2 * MAX_CABLES)
		doc_fail(t->error, at, "more than the limit of %d links", MAX_CABLES);
	if (*t->error)
		return NO_INDEX;
	if (a == b)
		doc_fail(t->error, at, "a link joins \"%s\" to itself", node_at(t, a)->name);

	for (u32 end = 0; end < 2; end++) {
		bool is_uplink = node_at(t, a)->is_switch && node_at(t, b)->is_switch;
		struct port port = {
			.node = ends[end],
			.settings = is_uplink ? t->uplink : t->host_link,
		};

		if (++node_at(t, port.node)->n_ports > TC_LOSSLESS_MAX_PORTS)
			doc_fail(t->error, at, "\"%s\" has more than the limit of %d ports",
				 node_at(t, port.node)->name, TC_LOSSLESS_MAX_PORTS);
		g_array_append_val(t->ports, port);
	}
	return t->ports->len - 2;
}

/* False if the node has a port of that name already. */
static bool claim_port_name(struct topology *t, u32 port, const char *name)
{
	u32 node = port_at(t, port)->node;

	if (scenario_find_port(t->scenario, node, name) != NO_INDEX)
		return false;
	g_hash_table_insert(t->scenario->port_by_name, port_key(node, name),
			    GUINT_TO_POINTER(port));
	return true;
}

/* A link is [A, B], or a map with those under "ends" and settings for both. */
static void read_link(struct topology *t, const struct doc *link)
{
	const struct doc *ends = link->kind == DOC_MAP ? doc_require(link, "ends", t->error) : link;
	struct patch patch = {};
	const char *names[2];
	u32 nodes[2], first;

	if (doc_count(ends) != 2) {
		doc_fail(t->error, link, "a link needs two ends, as in [h0, \"sw0:swp1\"]");
		return;
	}
	for (u32 end = 0; end < 2; end++) {
		const char *text = doc_text(doc_item(ends, end), t->error);

		nodes[end] = split_endpoint(t->scenario, text, &names[end]);
		if (nodes[end] == NO_INDEX)
			fail_unknown_node(t->scenario, link, text, t->error);
	}
	if (link->kind == DOC_MAP && patch_read(&patch, link, WORDS("ends"), NULL, t->error) &&
	    patch_sets_nodes(&patch))
		doc_fail(t->error, link, "a link cannot have a pool or a NIC's settings");

	first = topology_add_link(t, link, nodes[0], nodes[1]);
	for (u32 end = 0; end < 2 && !*t->error; end++) {
		struct port *port = port_at(t, first + end);

		patch_apply_port(t->scenario, &patch, &port->settings);
		if (!names[end] || !check_name(link, names[end], t->error))
			continue;
		port->name = keep_text(t->scenario, names[end]);
		if (!claim_port_name(t, first + end, port->name))
			doc_fail(t->error, link, "port \"%s\" of \"%s\" has two links", port->name,
				 node_at(t, port->node)->name);
	}
}

static void read_nodes(struct topology *t, const char *key, bool is_switch)
{
	const struct doc *names = doc_get(t->doc, key);

	if (!doc_expect(names, DOC_LIST, t->error))
		return;
	doc_for_each(name, names)
		topology_add_node(t, name, doc_text(name, t->error), is_switch);
}

static void read_explicit(struct topology *t)
{
	const struct doc *links = doc_require(t->doc, "links", t->error);

	read_nodes(t, "hosts", false);
	read_nodes(t, "switches", true);
	doc_expect(links, DOC_LIST, t->error);
	for (u32 i = 0; i < doc_count(links) && !*t->error; i++)
		read_link(t, doc_item(links, i));
}

/* Lay the topology's PREFIXrate, PREFIXcable and PREFIXdelay over @settings. */
static void read_link_defaults(struct topology *t, const char *prefix,
			       struct port_settings *settings)
{
	AUTO_FREE(doc) map = doc_new(DOC_MAP, t->doc->file, t->doc->line);
	struct patch patch = {};

	for (const char *const *name = WORDS("rate", "cable", "delay"); *name; name++) {
		g_autofree char *key = g_strconcat(prefix, *name, NULL);

		if (doc_get(t->doc, key))
			doc_put(map, *name, doc_copy(doc_get(t->doc, key)));
	}
	patch_read(&patch, map, NULL, NULL, t->error);
	patch_apply_port(t->scenario, &patch, settings);
}

static void read_defaults(struct topology *t)
{
	u32 payload = t->scenario->mtu;
	struct lossless_settings given;

	lossless_settings_init(&given);
	given.rate = DEFAULT_RATE;
	t->host_link.given = scenario_share(t->scenario, &given, sizeof(given));
	t->host_link.mtu = payload == 1024 ? ETH_DATA_LEN : payload + ROCE_HEADER_ROOM;
	read_link_defaults(t, "", &t->host_link);
	t->uplink = t->host_link;
	read_link_defaults(t, "uplink-", &t->uplink);
}

static const struct generator *choose_generator(struct topology *t)
{
	static const struct generator explicit = {
		"explicit", { "hosts", "switches", "links" }, read_explicit
	};
	const char *kinds[16] = {};
	u32 n;

	if (doc_get(t->doc, "links") && !doc_get(t->doc, "kind"))
		return &explicit;
	for (n = 0; generators[n].kind; n++)
		kinds[n] = generators[n].kind;
	if (!doc_get(t->doc, "kind"))
		doc_fail(t->error, t->doc,
			 "a topology needs a \"kind\", such as star, or \"links\"");
	return &generators[doc_choice(doc_get(t->doc, "kind"), kinds, t->error)];
}

static void generate(struct topology *t)
{
	const struct generator *generator = choose_generator(t);
	const char *keys[16] = {
		"kind", "rate", "cable", "delay", "uplink-rate", "uplink-cable", "uplink-delay"
	};

	memcpy(keys + g_strv_length((char **)keys), generator->keys, sizeof(generator->keys));
	if (*t->error || !doc_expect_keys(t->doc, keys, t->error))
		return;
	read_defaults(t);
	generator->generate(t);

	if (!t->ports->len)
		doc_fail(t->error, t->doc, "the topology has no link");
	for (u32 i = 0; i < t->nodes->len; i++)
		if (!node_at(t, i)->n_ports)
			doc_fail(t->error, t->doc, "node \"%s\" has no link", node_at(t, i)->name);
}

/* Fit for a file or device name, and for a shell without quotes. */
static bool is_plain(const char *name, size_t max_bytes)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.";

	return g_ascii_isalnum(*name) && strlen(name) <= max_bytes && !name[strspn(name, plain)];
}

static void identify_node(struct scenario *scenario, u32 index)
{
	struct node *node = &scenario->nodes[index];

	node->id = is_plain(node->name, MAX_ID_BYTES) ? node->name : NULL;
	for (u32 n = index; !node->id; n += scenario->n_nodes) {
		g_autofree char *id = g_strdup_printf("node%u", n);

		if (scenario_find_node(scenario, id) == NO_INDEX)
			node->id = keep_text(scenario, id);
	}
	g_hash_table_insert(scenario->node_by_name, (char *)node->id, GUINT_TO_POINTER(index));
}

static void name_ports(struct topology *t, const struct node *node)
{
	const char *const *reserved = WORDS("lo", "all", "default");
	u32 number = node->is_switch;

	for (u32 i = 0; i < node->n_ports; i++) {
		struct port *port = port_at(t, node->ports[i]);

		if (port->name && is_plain(port->name, IFNAMSIZ - 1) &&
		    !g_strv_contains(reserved, port->name)) {
			g_strlcpy(port->ifname, port->name, IFNAMSIZ);
			continue;
		}
		do {
			g_snprintf(port->ifname, IFNAMSIZ, node->is_switch ? "swp%u" : "eth%u",
				   number++);
		} while (!claim_port_name(t, node->ports[i], port->ifname));
		if (!port->name)
			port->name = port->ifname;
	}
}

static void index_nodes(struct topology *t)
{
	struct scenario *s = t->scenario;
	u32 *ports = scenario_alloc(s, t->ports->len, sizeof(u32));

	s->hosts = scenario_alloc(s, s->n_hosts, sizeof(u32));
	s->switches = scenario_alloc(s, s->n_switches, sizeof(u32));
	for (u32 i = 0; i < s->n_nodes; i++) {
		struct node *node = &s->nodes[i];

		(node->is_switch ? s->switches : s->hosts)[node->number] = i;
		node->ports = ports;
		ports += node->n_ports;
		node->n_ports = 0;
	}
	for (u32 port = 0; port < t->ports->len; port++) {
		struct node *node = &s->nodes[port_at(t, port)->node];

		((u32 *)node->ports)[node->n_ports++] = port;
	}
	for (u32 i = 0; i < s->n_nodes; i++) {
		identify_node(s, i);
		name_ports(t, &s->nodes[i]);
	}
}

/* A switch's tier is its distance from the nearest NIC. With none in reach, it is 1. */
static void assign_tiers(struct scenario *s)
{
	g_autofree u32 *queue = g_new(u32, s->n_nodes);
	u32 n;

	for (n = 0; n < s->n_hosts; n++)
		queue[n] = s->hosts[n];
	for (u32 head = 0; head < n; head++) {
		const struct node *node = &s->nodes[queue[head]];

		for (u32 i = 0; i < (node->is_switch ? node->n_ports : 1); i++) {
			u32 peer = s->ports[port_peer(node->ports[i])].node;

			if (!s->nodes[peer].is_switch || s->nodes[peer].tier)
				continue;
			s->nodes[peer].tier = node->tier + 1;
			queue[n++] = peer;
		}
	}
	for (u32 i = 0; i < s->n_switches; i++)
		s->nodes[s->switches[i]].tier = MAX(s->nodes[s->switches[i]].tier, 1);
}

bool topology_build(struct scenario *scenario, GError **error)
{
	struct topology t = {
		.scenario = scenario,
		.doc = doc_require(scenario->doc, "topology", error),
		.nodes = g_array_new(FALSE, FALSE, sizeof(struct node)),
		.ports = g_array_new(FALSE, FALSE, sizeof(struct port)),
		.error = error,
	};

	if (doc_expect(t.doc, DOC_MAP, error))
		generate(&t);
	if (!*error)
		index_nodes(&t);
	scenario->nodes = scenario_keep(scenario, t.nodes, &scenario->n_nodes);
	scenario->ports = scenario_keep(scenario, t.ports, &scenario->n_ports);
	scenario->n_links = scenario->n_ports / 2;
	if (*error)
		return false;
	assign_tiers(scenario);
	addresses_assign(scenario);
	return true;
}
