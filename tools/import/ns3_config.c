// SPDX-License-Identifier: GPL-2.0
/*
 * ns-3 configurations, "KEY VALUE", as HPCC, ConWeave, SimAI and ns3-rdma read
 * them. Each step takes the keys it honours; those that are left are named.
 */

#include "arith.h"
#include "rows.h"
#include "scenario/routes.h"

#define MAX_KEYS	1024
#define MAX_MAP_RATES	64
#define KB		1000
#define NO_WINDOW	(1 << 30)
/* A switch pauses at 1/8 of its free buffer, and at more on ports faster than the NICs. */
#define PFC_ALPHA	(TC_LOSSLESS_ONE / 8)
#define ANY_COUNT	RANGE(UNIT_COUNT, 0, U32_MAX)
#define ANY_RATE	RANGE(UNIT_RATE, 0, TC_LOSSLESS_MAX_RATE)
#define PROBABILITY	RANGE(UNIT_FRACTION, 0, TC_LOSSLESS_ONE)

struct config {
	struct import *import;
	struct doc *keys;	/* those not yet taken, each a list of words */
	struct doc *taken;
	struct scenario *fabric;
	bool is_oldest;		/* ns3-rdma, which follows the DCQCN paper */
	GError **error;
};

static struct doc *read_keys(const struct input *input, GError **error)
{
	struct doc *keys = doc_new(DOC_MAP, input->file, 1);
	AUTO_ROWS rows = rows_of(input, error);

	/* As in ns-3, the last of a repeated key wins. */
	while (rows_next(&rows)) {
		struct doc *words = doc_put(keys, rows.words[0],
					    doc_new(DOC_LIST, input->file, rows.line));

		for (u32 i = 1; i < rows.n; i++)
			doc_add_text(words, NULL, "%s", rows.words[i]);
		if (doc_length(keys) > MAX_KEYS)
			row_fail(&rows, "more than the limit of %d keys", MAX_KEYS);
	}
	return keys;
}

char *ns3_config_path(const struct input *config, const char *key, u32 *line)
{
	g_autoptr(GError) error = NULL;
	AUTO_FREE(doc) keys = read_keys(config, &error);
	const struct doc *words = doc_get(keys, key);

	if (!doc_length(words))
		return NULL;
	*line = words->line;
	return g_strdup(doc_item(words, 0)->text);
}

/* With @n_words, it must have that many. */
static const struct doc *take(struct config *c, const char *key, u32 n_words)
{
	struct doc *words = doc_take(c->keys, key);

	if (!words)
		return NULL;
	doc_append(c->taken, key, words);
	if (n_words && doc_length(words) != n_words)
		doc_fail(c->error, words, "%s takes %u value%s, not %u", key, n_words,
			 n_words > 1 ? "s" : "", doc_length(words));
	return words;
}

static u64 word(struct config *c, const struct doc *words, u32 index, const char *suffix,
		const struct range *range)
{
	g_autofree char *text = NULL;

	if (index >= doc_length(words)) {
		doc_fail(c->error, words, "%s has too few values", words->key);
		return range->min;
	}
	text = g_strconcat(doc_item(words, index)->text, suffix, NULL);
	return doc_number_in(words, words->key, text, range, c->error);
}

static u64 take_number(struct config *c, const char *key, const struct range *range, u64 absent)
{
	const struct doc *words = take(c, key, 1);

	return words ? word(c, words, 0, "", range) : absent;
}

static u32 line_of(const struct config *c, const char *key)
{
	return doc_get(c->taken, key) ? doc_get(c->taken, key)->line : 0;
}

/* A mechanism that we lack. Running without it must be the user's choice, through --set. */
static void refuse_mode(struct config *c, const char *key, u64 ours, const char *top_key,
			const char *top_value)
{
	u64 mode = take_number(c, key, ANY_COUNT, ours);

	if (mode == ours)
		return;
	if (import_is_set(c->import, top_key))
		import_note(c->import, line_of(c, key), "%s %llu gives way to --set %s", key, mode,
			    top_key);
	else
		import_refuse(c->import, line_of(c, key),
			      "%s %llu cannot be honoured, only %llu (%s); to run with that, add "
			      "--set %s=%s",
			      key, mode, ours, top_value, top_key, top_value);
}

static void take_mechanisms(struct config *c)
{
	struct doc *doc = c->import->doc;

	refuse_mode(c, "CC_MODE", 1, "cc", "dcqcn");
	refuse_mode(c, "LB_MODE", 0, "balance", "ecmp");
	refuse_mode(c, "PACKET_LEVEL_ECMP", 0, "balance", "ecmp");
	if (take_number(c, "ENABLE_IRN", ANY_COUNT, 0))
		doc_add_text(doc, "recovery", "selective");
	if (!take_number(c, "ENABLE_QCN", ANY_COUNT, 1))
		doc_add_text(doc, "ecn", "off");
	if (!take_number(c, "ENABLE_PFC", ANY_COUNT, 1))
		doc_add_text(doc, "pfc", "off");
	if (doc_get(c->keys, "RANDOM_SEED"))
		doc_add_number(doc, "seed", UNIT_COUNT,
			       take_number(c, "RANDOM_SEED", ANY_COUNT, 0));
}

static void take_payload(struct config *c)
{
	u64 payload = take_number(c, "PACKET_PAYLOAD_SIZE", RANGE(UNIT_COUNT, 1, 1 << 20), 1000);
	u64 mtu = CLAMP(1ULL << g_bit_storage(payload * 2 / 3), 256, 4096);

	c->import->packet_bytes = payload;
	doc_add_number(c->import->doc, "mtu", UNIT_COUNT, mtu);
	if (mtu != payload && line_of(c, "PACKET_PAYLOAD_SIZE"))
		import_note(c->import, line_of(c, "PACKET_PAYLOAD_SIZE"),
			    "PACKET_PAYLOAD_SIZE %llu is not a RoCE MTU; the nearest, %llu, is "
			    "used",
			    payload, mtu);
}

/* The NIC's setting is @offset + @scale * the value, which is in @unit after @suffix. */
static const struct {
	const char *key, *setting, *suffix;
	enum unit unit;
	double scale, offset;
} nic_keys[] = {
	{ "ALPHA_RESUME_INTERVAL", "dce_tcp_rtt", "us", UNIT_TIME, 1e-3, 0 },
	{ "RATE_DECREASE_INTERVAL", "rate_reduce_monitor_period", "us", UNIT_TIME, 1e-3, 0 },
	{ "RP_TIMER", "rpg_time_reset", "us", UNIT_TIME, 1e-3, 0 },
	{ "CNP_INTERVAL", "min_time_between_cnps", "us", UNIT_TIME, 1e-3, 0 },
	{ "EWMA_GAIN", "dce_tcp_g", "", UNIT_FRACTION, -1024.0 / TC_LOSSLESS_ONE, 1024 },
	{ "DCTCP_GAIN", "dce_tcp_g", "", UNIT_FRACTION, -1024.0 / TC_LOSSLESS_ONE, 1024 },
	{ "FAST_RECOVERY_TIMES", "rpg_threshold", "", UNIT_COUNT, 1, 0 },
	{ "CLAMP_TARGET_RATE", "clamp_tgt_rate", "", UNIT_COUNT, 1, 0 },
	{ "CLAMP_TARGET_RATE_AFTER_TIMER", "clamp_tgt_rate_after_time_inc", "", UNIT_COUNT, 1, 0 },
	{ "BYTE_COUNTER", "rpg_byte_reset", "", UNIT_COUNT, 1.0 / 64, 0 },
	{ "RATE_AI", "rpg_ai_rate", "", UNIT_RATE, 8e-6, 0 },
	{ "RATE_HAI", "rpg_hai_rate", "", UNIT_RATE, 8e-6, 0 },
	{ "MIN_RATE", "rpg_min_rate", "", UNIT_RATE, 8e-6, 0 },
};

static void take_dcqcn(struct config *c)
{
	struct doc *nic = import_role(c->import, "nic");

	doc_add_text(nic, "cc-profile", c->is_oldest ? "paper" : "nvidia");
	if (!c->is_oldest) {
		doc_add_text(nic, "initial_alpha_value", "1024");
		doc_add_text(nic, "min_time_between_cnps", "0");
		doc_add_text(nic, "rpg_byte_reset", "0");
	}
	for (size_t i = 0; i < G_N_ELEMENTS(nic_keys); i++) {
		const struct doc *words = take(c, nic_keys[i].key, 1);
		u64 value = words ? word(c, words, 0, nic_keys[i].suffix,
					 RANGE(nic_keys[i].unit, 0, 1ULL << 40)) : 0;
		double setting = nic_keys[i].offset + nic_keys[i].scale * (double)value;
		struct doc *item;

		if (!words)
			continue;
		/* To the six decimals that the NIC takes. */
		item = doc_add_text(nic, nic_keys[i].setting, "%.15g",
				    (double)(s64)(setting * 1e6 + 0.5) / 1e6);
		item->file = words->file;
		item->line = words->line;
	}
}

static u64 nic_rate(const struct scenario *fabric)
{
	return fabric->n_hosts ? host_port(fabric, fabric->hosts[0])->settings.given->rate :
				 U64_MAX;
}

/* As ns-3 counts it: the cables both ways, and one packet's time on each link. */
static u64 longest_round_trip(const struct config *c)
{
	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(u32));
	const struct scenario *s = c->fabric;
	AUTO_FREE(routes) routes = routes_compute(s, NULL);
	u64 longest = 0;

	for (u32 host = 1; host < s->n_hosts; host++) {
		struct lossless_settings force;
		u64 time = 0;

		routes_path(routes, s, s->hosts[0], s->hosts[host], path);
		for (u32 i = 0; i < path->len; i++) {
			port_settings_resolve(&force,
					      &s->ports[g_array_index(path, u32, i)].settings);
			time += 2 * force.delay +
				lossless_time_for(c->import->packet_bytes, force.rate);
		}
		longest = MAX(longest, time);
	}
	return longest;
}

static void take_window(struct config *c)
{
	u64 window = NO_WINDOW;

	/* HPCC and its descendants have a window unless told otherwise. ns3-rdma has none. */
	if (take_number(c, "HAS_WIN", ANY_COUNT, !c->is_oldest)) {
		window = CLAMP(lossless_bytes_in(longest_round_trip(c), nic_rate(c->fabric)), 1,
			       window);
		if (take_number(c, "VAR_WIN", ANY_COUNT, 0))
			import_note(c->import, line_of(c, "VAR_WIN"),
				    "VAR_WIN cannot be honoured: the window stays at %llu bytes",
				    window);
		if (!take_number(c, "GLOBAL_T", ANY_COUNT, 1))
			import_note(c->import, line_of(c, "GLOBAL_T"),
				    "GLOBAL_T 0 cannot be honoured: every flow has the same "
				    "window");
	}
	take(c, "VAR_WIN", 1);
	take(c, "GLOBAL_T", 1);
	doc_add_number(import_role(c->import, "nic"), "tx_window", UNIT_COUNT, window);
}

static struct doc *all_priorities(struct doc *settings)
{
	return doc_ensure(doc_ensure(settings, "prio", DOC_MAP), "all", DOC_MAP);
}

/* KEY_MAP is a count, then pairs of bit/s and a value. KEY alone is for every rate. */
static void take_ecn(struct config *c, struct doc *settings, u64 rate, const char *key,
		     const char *setting, const struct range *range)
{
	g_autofree char *map_key = g_strconcat(key, "_MAP", NULL);
	const struct doc *map = take(c, map_key, 0) ?: doc_get(c->taken, map_key);
	const struct doc *words = map ?: take(c, key, 1) ?: doc_get(c->taken, key);
	u64 pairs = map ? word(c, map, 0, "", RANGE(UNIT_COUNT, 0, MAX_MAP_RATES)) : 0, value;
	u32 index = 0;

	if (!words)
		return;
	if (map && doc_length(map) != 1 + 2 * pairs)
		doc_fail(c->error, map, "%s counts %llu pairs, but has %u values", map_key, pairs,
			 doc_length(map) - 1);
	for (u32 i = 0; i < pairs; i++)
		if (word(c, map, 1 + 2 * i, "bit", ANY_RATE) == rate)
			index = 2 + 2 * i;
	if (map && !index) {
		import_refuse(c->import, map->line, "%s has no entry for the links of %s", map_key,
			      UNIT_TEXT(UNIT_RATE, rate));
		return;
	}
	value = word(c, words, index, "", range);
	doc_add_number(doc_ensure(all_priorities(settings), "ecn", DOC_MAP), setting, range->unit,
		       range->unit == UNIT_COUNT ? value * KB : value);
	settings->line = words->line;
}

static void take_port_settings(struct config *c, u64 rate, bool is_dynamic)
{
	const struct range kilobytes = { UNIT_COUNT, 0, TC_LOSSLESS_MAX_SIZE / KB };
	struct doc *settings = import_add_item(c->import, "overrides", 0);
	u64 alpha = PFC_ALPHA;

	doc_add_text(settings, "where", "switches");
	doc_add_number(settings, "if-rate", UNIT_RATE, rate);
	for (u64 r = rate; r > nic_rate(c->fabric) && alpha < TC_LOSSLESS_ONE; r /= 2)
		alpha *= 2;
	if (is_dynamic)
		doc_add_number(all_priorities(settings), "alpha", UNIT_FRACTION, alpha);
	take_ecn(c, settings, rate, "KMIN", "min", &kilobytes);
	take_ecn(c, settings, rate, "KMAX", "max", &kilobytes);
	take_ecn(c, settings, rate, "PMAX", "probability", PROBABILITY);
}

/* Not by the top-level key, which would win over --set switch.watchdog. */
static void turn_watchdog_off(struct import *import)
{
	struct doc *override = import_add_item(import, "overrides", 0);

	doc_free(doc_take(import->doc, "watchdog"));
	doc_add_text(override, "where", "all");
	doc_add_text(override, "watchdog", "off");
}

static void take_switches(struct config *c)
{
	bool is_dynamic = take_number(c, "USE_DYNAMIC_PFC_THRESHOLD", ANY_COUNT, 1);
	u64 mib = take_number(c, "BUFFER_SIZE", RANGE(UNIT_COUNT, 0, TC_LOSSLESS_MAX_POOL >> 20),
			      0);
	g_autoptr(GHashTable) rates = g_hash_table_new(g_int64_hash, g_int64_equal);
	struct doc *role = import_role(c->import, "switch");
	const struct scenario *s = c->fabric;

	/* ns-3 marks as a packet leaves, and has no watchdog. */
	doc_add_text(role, "ecn-at", "dequeue");
	turn_watchdog_off(c->import);
	if (mib)
		doc_add_number(role, "pool", UNIT_SIZE, mib << 20);
	for (const struct port *port = s->ports; port != s->ports + s->n_ports; port++) {
		const struct node *node = &s->nodes[port->node];
		const struct node *peer = &s->nodes[s->ports[port_peer(port - s->ports)].node];

		/* A host's further links, NVLinks among them, carry nothing. */
		if (!peer->is_switch && peer->ports[0] != port_peer(port - s->ports))
			continue;
		if (node->is_switch && g_hash_table_add(rates, (void *)&port->settings.given->rate))
			take_port_settings(c, port->settings.given->rate, is_dynamic);
	}
}

/* A link's own error rate wins. */
static void take_error_rate(struct config *c)
{
	u64 loss = take_number(c, "ERROR_RATE_PER_LINK", PROBABILITY, 0);
	const struct scenario *s = c->fabric;
	struct doc *override = NULL;

	for (const struct port *port = s->ports; loss && port != s->ports + s->n_ports; port++) {
		if (port->settings.given->loss != TC_LOSSLESS_AUTO)
			continue;
		if (!override) {
			override = import_add_item(c->import, "overrides",
						   line_of(c, "ERROR_RATE_PER_LINK"));
			doc_add_number(override, "loss", UNIT_FRACTION, loss);
		}
		doc_add_text(doc_ensure_list(override, "where"), NULL, "%s:%s",
			     s->nodes[port->node].name, port->name);
	}
}

static bool has_id(const struct node *node, u64 id)
{
	g_autofree char *name = g_strdup_printf("%s%llu", node->is_switch ? "sw" : "h", id);

	return !strcmp(node->name, name);
}

/* "LINK_DOWN TIME A B", where TIME is in microseconds after the first two seconds. */
static void take_link_down(struct config *c)
{
	const struct doc *words = take(c, "LINK_DOWN", 3);
	u64 at = words ? word(c, words, 0, "us", TIME_RANGE) : 0;
	u64 a = at ? word(c, words, 1, "", ANY_COUNT) : 0,
	    b = at ? word(c, words, 2, "", ANY_COUNT) : 0;
	const struct scenario *s = c->fabric;

	for (u32 i = 0; i < s->n_ports && at; i++) {
		const struct node *node = &s->nodes[s->ports[i].node];
		struct doc *change;

		if (!has_id(node, a) || !has_id(&s->nodes[s->ports[port_peer(i)].node], b))
			continue;
		change = import_add_item(c->import, "changes", words->line);
		doc_add_number(change, "at", UNIT_TIME, 2 * NSEC_PER_SEC + at);
		doc_add_text(change, "where", "%s:%s", node->name, s->ports[i].name);
		doc_add_text(change, "link", "down");
		return;
	}
	if (at)
		import_refuse(c->import, words->line, "LINK_DOWN: no link joins %llu and %llu", a,
			      b);
}

/* Keys that ask for what happens anyway, when they have these values. */
static void take_agreed(struct config *c)
{
	static const char *const agreed[][2] = {
		{ "FLOW_LEVEL_ECMP", "1" }, { "L2_BACK_TO_ZERO", "0" }, { "RATE_BOUND", "1" },
		{ "ACK_HIGH_PRIO", "0" }, { "L2_WAIT_FOR_ACK", "0" }, { "SEND_IN_CHUNKS", "0" },
		{ "NP_SAMPLING_INTERVAL", "0" }, { "ENABLE_TRACE", "0" },
	};

	take(c, "TOPOLOGY_FILE", 1);
	take(c, "FLOW_FILE", 1);
	for (size_t i = 0; i < G_N_ELEMENTS(agreed); i++) {
		const struct doc *words = doc_get(c->keys, agreed[i][0]);

		if (doc_length(words) == 1 && !strcmp(doc_item(words, 0)->text, agreed[i][1]))
			take(c, agreed[i][0], 1);
	}
}

static void name_the_rest(struct config *c)
{
	static const char *const groups[][2] = {
		{ "ns-3's own output, which is not written", "_FILE$|MON|TRACE" },
		{ "only for other algorithms",
		  "^(DCTCP_RATE_AI|FAST_REACT|U_TARGET|MI_THRESH|INT_MULTI|"
		  "MULTI_RATE|SAMPLE_FEEDBACK|PINT_.*|CONWEAVE_.*)$" },
		{ "not honoured, as a run lasts until its flows end", "_(START|STOP)_TIME$" },
		{ "not honoured", "" },
	};

	for (size_t g = 0; g < G_N_ELEMENTS(groups); g++) {
		g_autoptr(GString) names = g_string_new(NULL);

		for (u32 i = 0; i < doc_length(c->keys);) {
			g_autofree char *key = g_ascii_strup(doc_begin(c->keys)[i]->key, -1);

			if (!g_regex_match_simple(groups[g][1], key, 0, 0)) {
				i++;
				continue;
			}
			g_string_append_printf(names, " %s", key);
			take(c, key, 0);
		}
		if (names->len)
			import_note(c->import, 0, "%s:%s", groups[g][0], names->str);
	}
}

void import_ns3_config(struct import *import)
{
	AUTO_FREE(doc) keys = read_keys(import->input, import->error);
	AUTO_FREE(doc) taken = doc_new(DOC_MAP, import->input->file, 0);
	AUTO_FREE(scenario) fabric = NULL;
	struct config c = {
		.import = import, .keys = keys, .taken = taken, .error = import->error
	};

	json_object_set_new(import->summary, "keys", json_integer(doc_length(keys)));
	c.is_oldest = doc_get(keys, "CNP_INTERVAL") || doc_get(keys, "BYTE_COUNTER");
	import_default_star(import, DEFAULT_HOSTS);
	take_mechanisms(&c);
	take_payload(&c);
	fabric = import_preview(import);
	if (!fabric)
		return;
	c.fabric = fabric;
	take_dcqcn(&c);
	take_window(&c);
	take_switches(&c);
	take_error_rate(&c);
	take_link_down(&c);
	take_agreed(&c);
	name_the_rest(&c);
}
