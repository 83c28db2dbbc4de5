// SPDX-License-Identifier: GPL-2.0
/*
 * Settings, in the order in which they apply: "switch" and "nic", each of
 * "overrides", the top-level keys such as "pfc", and later each of "changes".
 */

#include "build.h"
#include "fault/fault.h"
#include "patch.h"
#include "stages.h"

#define MAX_CHANGED_PORTS (1 << 20)

void port_settings_resolve(struct lossless_settings *force, const struct port_settings *settings)
{
	const struct lossless_device device = { settings->given->rate, settings->mtu };

	lossless_settings_resolve(force, settings->given, &device);
}

struct lossless_demand switch_demand(const struct scenario *scenario, u32 node)
{
	struct lossless_demand sum = {};

	for (u32 i = 0; i < scenario->nodes[node].n_ports; i++) {
		const struct port *port = &scenario->ports[scenario->nodes[node].ports[i]];
		struct lossless_settings force;
		struct lossless_demand demand;

		port_settings_resolve(&force, &port->settings);
		demand = lossless_settings_demand(&force, port->settings.mtu);
		sum.reserved += demand.reserved;
		sum.headroom += demand.headroom;
		sum.lossless += demand.lossless;
		sum.lossy += demand.lossy;
	}
	return sum;
}

static const struct doc *profiles_of(const struct scenario *s)
{
	static const struct doc none = { .kind = DOC_MAP };

	return doc_get(s->doc, "profiles") ?: &none;
}

/* What one override or change did, when that is wanted. */
struct log {
	GArray *ports, *nodes;
	GHashTable *position;	/* of each port in @ports, plus one */
};

static void apply_to_port(struct scenario *s, struct patch *patch, u32 port, struct log *log)
{
	struct port_change change = { .port = port, .before = s->ports[port].settings };
	u32 position;

	patch_apply_port(s, patch, &s->ports[port].settings);
	if (!log)
		return;
	position = GPOINTER_TO_UINT(g_hash_table_lookup(log->position, GUINT_TO_POINTER(port)));
	if (!position) {
		position = g_array_append_val(log->ports, change)->len;
		g_hash_table_insert(log->position, GUINT_TO_POINTER(port),
				    GUINT_TO_POINTER(position));
	}
	g_array_index(log->ports, struct port_change, position - 1).after = s->ports[port].settings;
}

static void apply_to_node(struct scenario *s, const struct patch *patch, u32 node, struct log *log)
{
	struct node_change change = { .node = node, .before = s->nodes[node].settings };
	bool sets_switch = patch->sets_pool || patch->sets_shared_headroom;

	patch_apply_node(s, patch, &s->nodes[node]);
	change.after = s->nodes[node].settings;
	if (log && (s->nodes[node].is_switch ? sets_switch : patch->sets_nic))
		g_array_append_val(log->nodes, change);
}

/* A setting that reaches nothing would be silently ignored. */
static bool check_reach(const struct scenario *s, const struct doc *map, const struct patch *patch,
			const GArray *nodes, GError **error)
{
	u32 switches = 0;

	for (u32 i = 0; i < nodes->len; i++)
		switches += s->nodes[g_array_index(nodes, u32, i)].is_switch;
	if (!switches && (patch->sets_pool || patch->sets_shared_headroom))
		return doc_fail(error, map,
				"a pool belongs to a whole switch, and this names none");
	if (switches == nodes->len && patch->sets_nic)
		return doc_fail(error, map,
				"a NIC's settings belong to a host, and this names none");
	return true;
}

/* Keep the ports that "if-rate" and "if-cable" allow. */
static void filter_ports(const struct scenario *s, const struct doc *map, GArray *ports,
			 GError **error)
{
	u64 rate = doc_get_number(map, "if-rate", RANGE(UNIT_RATE, 1, TC_LOSSLESS_MAX_RATE), 0,
				  error);
	u64 delay = doc_get_number(map, "if-cable", RANGE(UNIT_LENGTH, 1, TC_LOSSLESS_MAX_DELAY), 0,
				   error);
	u32 kept = 0;

	for (u32 i = 0; i < ports->len; i++) {
		u32 port = g_array_index(ports, u32, i);
		const struct port_settings *settings = &s->ports[port].settings;
		struct lossless_settings force;

		if (rate && settings->given->rate != rate)
			continue;
		if (delay) {
			port_settings_resolve(&force, settings);
			if (force.delay != delay)
				continue;
		}
		g_array_index(ports, u32, kept++) = port;
	}
	g_array_set_size(ports, kept);
}

static void apply(struct scenario *s, const struct doc *map, const struct doc *where,
		  const char *const *others, struct log *log, GError **error)
{
	AUTO_SELECTION selection = {};
	struct patch patch = {}, peer;
	bool sets_ports, sets_peers;

	if (!patch_read(&patch, map, others, profiles_of(s), error) ||
	    !select_any(s, where, &selection, error) ||
	    !check_reach(s, map, &patch, selection.nodes, error))
		return;
	filter_ports(s, map, selection.ports, error);
	patch_for_peer(&peer, &patch);
	sets_ports = patch_sets_ports(&patch);
	sets_peers = patch_sets_ports(&peer);
	if (log && !sets_ports && !patch_sets_nodes(&patch))
		doc_fail(error, map, "this change sets nothing");

	for (u32 i = 0; i < selection.ports->len && sets_ports; i++) {
		u32 port = g_array_index(selection.ports, u32, i);

		apply_to_port(s, &patch, port, log);
		if (sets_peers)
			apply_to_port(s, &peer, port_peer(port), log);
	}
	for (u32 i = 0; i < selection.nodes->len; i++)
		apply_to_node(s, &patch, g_array_index(selection.nodes, u32, i), log);
}

/* "switch" or "nic": a map of settings, or the name of a profile. */
static void apply_role(struct scenario *s, const char *key, const u32 *nodes, u32 n, GError **error)
{
	const struct doc *role = doc_get(s->doc, key);
	AUTO_FREE(doc) where = NULL;
	AUTO_FREE(doc) named = NULL;

	if (!role)
		return;
	if (role->kind == DOC_TEXT) {
		named = doc_new(DOC_MAP, role->file, role->line);
		doc_put(named, "profile", doc_copy(role));
	}
	where = doc_new(DOC_LIST, role->file, role->line);
	for (u32 i = 0; i < n; i++)
		doc_add_text(where, NULL, "%s", s->nodes[nodes[i]].name);
	if (n)
		apply(s, named ?: role, where, NULL, NULL, error);
	else
		patch_read(&(struct patch){}, named ?: role, NULL, profiles_of(s), error);
}

/* Refuse now what the qdisc would refuse, while the file and line are at hand. */
static bool check_possible(const struct scenario *s, const struct doc *at, u32 index,
			   GError **error)
{
	const struct port *port = &s->ports[index];
	char message[LOSSLESS_MESSAGE_LEN];
	struct lossless_settings force;

	port_settings_resolve(&force, &port->settings);
	return !lossless_settings_impossible(&force, message) ||
	       doc_fail(error, at, "on port %s of %s, %s", port->name, s->nodes[port->node].name,
			message);
}

/* The last part of the file that changed each port. */
static void note_causes(const struct scenario *s, const struct doc *cause,
			const struct lossless_settings **seen, const struct doc **causes)
{
	for (u32 i = 0; i < s->n_ports && cause; i++) {
		if (seen[i] != s->ports[i].settings.given)
			causes[i] = cause;
		seen[i] = s->ports[i].settings.given;
	}
}

bool profiles_apply(struct scenario *s, GError **error)
{
	g_autofree const struct lossless_settings **seen = g_new0(typeof(*seen), s->n_ports);
	g_autofree const struct doc **causes = g_new0(typeof(*causes), s->n_ports);
	const struct doc *overrides = doc_get(s->doc, "overrides");

	if (!doc_expect(profiles_of(s), DOC_MAP, error))
		return false;
	if (doc_length(profiles_of(s)) > MAX_PROFILES)
		return doc_fail(error, profiles_of(s), "more than the limit of %d profiles",
				MAX_PROFILES);
	doc_for_each(profile, profiles_of(s)) {
		const struct doc *first = doc_get(profiles_of(s), profile->key);

		if (first != profile)
			doc_fail(error, profile,
				 "%s is the same name as %s, since case is ignored and - equals _",
				 profile->key, first->key);
		patch_read(&(struct patch){}, profile, NULL, NULL, error);
	}

	note_causes(s, doc_get(s->doc, "topology"), seen, causes);
	apply_role(s, "switch", s->switches, s->n_switches, error);
	note_causes(s, doc_get(s->doc, "switch"), seen, causes);
	apply_role(s, "nic", s->hosts, s->n_hosts, error);
	note_causes(s, doc_get(s->doc, "nic"), seen, causes);
	for (u32 i = 0; i < doc_count(overrides) && !*error; i++) {
		const struct doc *map = doc_item(overrides, i);

		apply(s, map, doc_require(map, "where", error),
		      WORDS("where", "if-rate", "if-cable"), NULL, error);
		if (scenario_spend(s, map, s->n_ports / 64, error))
			note_causes(s, map, seen, causes);
	}
	short_keys_apply(s, error);

	for (u32 i = 0; i < s->n_ports && !*error; i++)
		check_possible(s, causes[i] ?: s->doc, i, error);
	return !*error;
}

struct timed {
	u64 at;
	const struct doc *map;
	struct fault_step step;		/* if it has a fault */
};

static int by_time(const void *a, const void *b)
{
	const struct timed *left = a, *right = b;

	return (left->at > right->at) - (left->at < right->at);
}

static void build_change(struct scenario *s, struct change *change, const struct timed *timed,
			 GError **error)
{
	g_autoptr(GHashTable) position = g_hash_table_new(NULL, NULL);
	struct log log = {
		.ports = g_array_new(FALSE, FALSE, sizeof(struct port_change)),
		.nodes = g_array_new(FALSE, FALSE, sizeof(struct node_change)),
		.position = position,
	};

	apply(s, timed->map, doc_require(timed->map, "where", error),
	      WORDS("at", "where", "if-rate", "if-cable"), &log, error);
	change->at = timed->at;
	change->ports = scenario_keep(s, log.ports, &change->n_ports);
	change->nodes = scenario_keep(s, log.nodes, &change->n_nodes);
	for (u32 i = 0; i < change->n_ports && !*error; i++)
		check_possible(s, timed->map, change->ports[i].port, error);
}

static void undo_change(struct scenario *s, const struct change *change)
{
	for (u32 i = 0; i < change->n_ports; i++)
		s->ports[change->ports[i].port].settings = change->ports[i].before;
	for (u32 i = 0; i < change->n_nodes; i++)
		s->nodes[change->nodes[i].node].settings = change->nodes[i].before;
}

static void add_faults(struct scenario *s, GArray *order, GError **error)
{
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct fault_step));
	const struct doc *faults = doc_get(s->doc, "faults");

	for (u32 i = 0; i < doc_count(faults) && !*error; i++)
		fault_read(s, doc_item(faults, i), steps, error);
	for (u32 i = 0; i < steps->len; i++) {
		const struct fault_step *step = &g_array_index(steps, struct fault_step, i);
		struct timed timed = { .at = step->at, .map = step->fault->doc, .step = *step };

		g_array_append_val(order, timed);
	}
}

static void add_stages(const struct scenario *s, GArray *order)
{
	for (u32 n = 0; n < s->n_stages; n++) {
		const struct stage *stage = &s->stages[n];

		for (u32 i = 0; i < doc_count(stage->changes); i++) {
			struct timed timed = { .at = stage->start };

			timed.map = doc_item(stage->changes, i);
			g_array_append_val(order, timed);
		}
	}
}

/* Plays the changes forwards, to learn what each leaves, and then takes them back. */
bool changes_build(struct scenario *s, GError **error)
{
	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(struct timed));
	const struct doc *changes = doc_get(s->doc, "changes");
	g_autoptr(GHashTable) injuries = injuries_new();
	u32 changed = 0;

	for (u32 i = 0; i < doc_count(changes); i++) {
		struct timed timed = { .map = doc_item(changes, i) };

		if (doc_expect(timed.map, DOC_MAP, error))
			timed.at = doc_number(doc_require(timed.map, "at", error), TIME_RANGE,
					      error);
		g_array_append_val(order, timed);
	}
	add_faults(s, order, error);
	add_stages(s, order);
	g_array_sort(order, by_time);

	s->changes = scenario_alloc(s, order->len, sizeof(struct change));
	for (; s->n_changes < order->len && !*error; s->n_changes++) {
		const struct timed *timed = &g_array_index(order, struct timed, s->n_changes);
		struct change *change = &s->changes[s->n_changes];

		if (timed->step.fault)
			fault_play(s, &timed->step, injuries, change, error);
		else
			build_change(s, change, timed, error);
		changed += change->n_ports + change->n_nodes;
		if (changed > MAX_CHANGED_PORTS)
			doc_fail(error, timed->map,
				 "the changes touch more than the limit of %d ports",
				 MAX_CHANGED_PORTS);
	}
	for (u32 i = s->n_changes; i-- > 0;)
		undo_change(s, &s->changes[i]);
	return !*error;
}
