// SPDX-License-Identifier: GPL-2.0
/* Reading settings, and laying them over a port's or a node's. */

#include <math.h>

#include "build.h"
#include "patch.h"

#define MAX_KEYS	(MAX_NIC_KEYS + 48)
#define MAX_PAIRS	256

struct names {
	u32 n;
	const char *name[MAX_KEYS];
};

static void add_names(struct names *names, const char *const *more)
{
	for (; more && *more; more++)
		names->name[names->n++] = *more;
}

static void add_key_names(struct names *names, const struct key *keys, const char *group)
{
	for (const struct key *key = keys; key->name; key++)
		if (!g_strcmp0(key->group, group))
			names->name[names->n++] = key->name;
}

static bool says(const struct doc *doc, const char *word)
{
	return doc->text && same_word(doc->text, word);
}

/* @field is in patch->value. */
static void set(struct patch *patch, u64 *field, u64 value)
{
	*field = value;
	((u64 *)&patch->mask)[field - (u64 *)&patch->value] = U64_MAX;
}

static u64 read_value(const struct doc *doc, const struct key *key, GError **error)
{
	bool is_rate = !strcmp(key->name, "rate");

	if (key->words)
		return doc_choice(doc, key->words, error);
	if (says(doc, "auto") && !is_rate)
		return TC_LOSSLESS_AUTO;
	if (says(doc, "off") && !strcmp(key->name, "storm-prevention"))
		return 0;
	if (says(doc, "strict") && !strcmp(key->name, "weight"))
		return 0;
	return doc_number(doc, &key->range, error);
}

static void read_keys(struct patch *patch, u64 *attr, const struct doc *map, const struct key *keys,
		      const char *group, GError **error)
{
	for (const struct key *key = keys; key->name; key++) {
		const struct doc *item = doc_get(map, key->name);

		if (item && !g_strcmp0(key->group, group))
			set(patch, &attr[key->attr], read_value(item, key, error));
	}
}

/* "on", "off", or a map of the group's keys, which also means on. */
static bool read_group(struct patch *patch, u64 *attr, const struct doc *doc,
		       const struct key *keys, const char *group, GError **error)
{
	struct names names = {};

	if (doc->kind == DOC_TEXT)
		return doc_bool(doc, error);
	add_key_names(&names, keys, group);
	if (doc_expect_keys(doc, names.name, error))
		read_keys(patch, attr, doc, keys, group, error);
	return true;
}

/* The bits for "all", "3", "3-4" or "3,4". */
static u64 read_indexes(const struct doc *at, const char *what, const char *text, u32 count,
			GError **error)
{
	const struct range range = { UNIT_COUNT, 0, count - 1 };
	g_auto(GStrv) parts = g_strsplit(text, ",", TC_LOSSLESS_DSCPS + 1);
	u64 bits = 0;

	if (same_word(text, "all"))
		return U64_MAX >> (64 - count);
	for (char **part = parts; *part; part++) {
		char *dash = strchr(*part, '-');
		u64 first, last;

		if (dash)
			*dash = '\0';
		first = doc_number_in(at, what, g_strstrip(*part), &range, error);
		last = dash ? doc_number_in(at, what, dash + 1, &range, error) : first;
		if (last < first)
			doc_fail(error, at, "%s \"%s\" runs backwards", what, text);
		for (; first <= last; first++)
			bits |= BIT(first);
	}
	if (!bits)
		doc_fail(error, at, "%s is empty", what);
	return bits;
}

struct doc *patch_pairs(const struct doc *doc, GError **error)
{
	g_auto(GStrv) words = NULL;
	struct doc *map;

	if (doc->kind == DOC_MAP)
		return doc_copy(doc);
	map = doc_new(DOC_MAP, doc->file, doc->line);
	words = split_words(doc_text(doc, error));
	if (g_strv_length(words) > MAX_PAIRS)
		doc_fail(error, doc, "%s has more than the limit of %d pairs", doc->key, MAX_PAIRS);
	for (char **word = words; *word && !*error; word++) {
		char *colon = strchr(*word, ':');

		if (!colon) {
			doc_fail(error, doc, "%s takes KEY:VALUE pairs, not \"%s\"", doc->key,
				 *word);
			break;
		}
		*colon = '\0';
		/* The later pair wins, and a map cannot have a key twice. */
		doc_free(doc_take(map, *word));
		doc_add_text(map, *word, "%s", colon + 1);
	}
	return map;
}

static void read_dscp_map(struct patch *patch, const struct doc *doc, GError **error)
{
	AUTO_FREE(doc) pairs = patch_pairs(doc, error);

	doc_for_each(pair, pairs) {
		u64 dscps = read_indexes(pair, "a DSCP", pair->key, TC_LOSSLESS_DSCPS, error);
		u64 prio = doc_number_in(pair, "a priority", doc_text(pair, error),
					 RANGE(UNIT_COUNT, 0, TC_LOSSLESS_PRIOS - 1), error);

		for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++) {
			if (!(dscps & BIT(dscp)))
				continue;
			patch->value.dscp_prio[dscp] = prio;
			patch->mask.dscp_prio[dscp] = 0xff;
		}
	}
}

static void read_pfc(struct patch *patch, struct lossless_prio_settings *prio,
		     const struct doc *doc, GError **error)
{
	set(patch, &prio->pfc, doc_bool(doc, error));
}

static void read_prio(struct patch *patch, struct lossless_prio_settings *prio,
		      const struct doc *map, GError **error)
{
	const struct doc *ecn = doc_get(map, "ecn"), *strict = doc_get(map, "strict");
	struct names names = {};

	add_key_names(&names, prio_keys, NULL);
	add_names(&names, WORDS("ecn", "pfc", "strict"));
	if (!doc_expect_keys(map, names.name, error))
		return;
	if (strict && doc_get(map, "weight"))
		doc_fail(error, strict, "give strict or weight, not both");

	read_keys(patch, prio->attr, map, prio_keys, NULL, error);
	if (ecn)
		set(patch, &prio->ecn, read_group(patch, prio->attr, ecn, prio_keys, "ecn", error));
	if (strict)
		set(patch, &prio->weight, !doc_bool(strict, error));
	if (doc_get(map, "pfc"))
		read_pfc(patch, prio, doc_get(map, "pfc"), error);
}

static void read_each_prio(struct patch *patch, const struct doc *map,
			   void (*read)(struct patch *, struct lossless_prio_settings *,
					const struct doc *, GError **),
			   GError **error)
{
	doc_for_each(item, map) {
		u64 prios = read_indexes(item, "a priority", item->key, TC_LOSSLESS_PRIOS, error);

		for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
			if (prios & BIT(prio))
				read(patch, &patch->value.prio[prio], item, error);
	}
}

static void read_watchdog(struct patch *patch, const struct doc *doc, GError **error)
{
	struct lossless_settings *value = &patch->value;

	if (!read_group(patch, value->attr, doc, port_keys, "watchdog", error)) {
		set(patch, &value->wd_action, TC_LOSSLESS_WD_OFF);
	} else if (!doc_get(doc, "action")) {
		patch->wakes_watchdog = true;
		/* The profile that this patch started from may have turned it off. */
		if (patch->mask.wd_action && value->wd_action == TC_LOSSLESS_WD_OFF)
			value->wd_action = TC_LOSSLESS_WD_DROP;
	}
}

static void read_port(struct patch *patch, const struct doc *map, GError **error)
{
	const struct doc *watchdog = doc_get(map, "watchdog"), *link = doc_get(map, "link");
	struct lossless_settings *value = &patch->value;

	if (doc_get(map, "cable") && doc_get(map, "delay"))
		doc_fail(error, doc_get(map, "cable"), "give cable or delay, not both");
	read_keys(patch, value->attr, map, port_keys, NULL, error);
	if (doc_get(map, "dscp-prio"))
		read_dscp_map(patch, doc_get(map, "dscp-prio"), error);
	if (doc_get(map, "prio-pfc")) {
		AUTO_FREE(doc) pairs = patch_pairs(doc_get(map, "prio-pfc"), error);

		read_each_prio(patch, pairs, read_pfc, error);
	}
	if (doc_expect(doc_get(map, "prio"), DOC_MAP, error))
		read_each_prio(patch, doc_get(map, "prio"), read_prio, error);

	if (watchdog)
		read_watchdog(patch, watchdog, error);

	patch->mtu = doc_get_number(map, "link-mtu", &link_mtu_range, patch->mtu, error);
	if (link)
		patch->link = LINK_UP + doc_choice(link, WORDS("up", "down"), error);
}

static const char *read_nic_value(const struct doc *doc, const struct nic_key *key, GError **error)
{
	const char *text = doc_text(doc, error);
	double value;
	char *end;

	if (key->words)
		return key->words[doc_choice(doc, key->words, error)];
	if (says(doc, "auto"))
		return "auto";
	if (says(doc, "none") && !strcmp(key->name, "traffic_class"))
		return "none";
	value = g_ascii_strtod(text, &end);
	if (!g_ascii_isdigit(*text) || *end || text[strspn(text, "0123456789.")] ||
	    value < key->min || value > key->max || (key->is_whole && value != floor(value)))
		doc_fail(error, doc, "%s is \"%s\", but must be a %s number from %.10g to %.10g",
			 doc->key, text, key->is_whole ? "whole" : "plain", key->min, key->max);
	return g_intern_string(text);
}

static void read_node(struct patch *patch, const struct doc *map, GError **error)
{
	const struct doc *pool = doc_get(map, "pool"), *shared = doc_get(map, "shared-headroom");

	if (pool) {
		patch->sets_pool = true;
		patch->pool = says(pool, "auto") ? TC_LOSSLESS_AUTO :
						   doc_number(pool, &pool_range, error);
	}
	if (shared) {
		patch->sets_shared_headroom = true;
		patch->shared_headroom = doc_number(shared, &pool_range, error);
	}
	for (u32 i = 0; nic_keys[i].name; i++) {
		const struct doc *item = doc_get(map, nic_keys[i].spelling ?: nic_keys[i].name);

		if (item) {
			patch->sets_nic = true;
			patch->nic[i] = read_nic_value(item, &nic_keys[i], error);
		}
	}
}

static void read_profile(struct patch *patch, const struct doc *name, const struct doc *profiles,
			 GError **error)
{
	const struct doc *profile = doc_get(profiles, doc_text(name, error));
	g_autoptr(GPtrArray) names = NULL;

	if (profile) {
		patch_read(patch, profile, NULL, NULL, error);
		return;
	}
	names = g_ptr_array_new();
	doc_for_each(item, profiles)
		g_ptr_array_add(names, item->key);
	g_ptr_array_add(names, NULL);
	doc_fail_unknown(error, name, "profile", name->text, (const char *const *)names->pdata);
}

bool patch_read(struct patch *patch, const struct doc *map, const char *const *others,
		const struct doc *profiles, GError **error)
{
	struct names names = {};

	add_names(&names, others);
	if (profiles)
		add_names(&names, WORDS("profile"));
	add_key_names(&names, port_keys, NULL);
	add_names(&names, WORDS("dscp-prio", "prio-pfc", "prio", "watchdog", "link-mtu", "link",
				"pool", "shared-headroom"));
	for (const struct nic_key *key = nic_keys; key->name; key++)
		add_names(&names, WORDS(key->spelling ?: key->name));

	if (map && doc_get(map, "mtu"))
		return doc_fail(error, doc_get(map, "mtu"),
				"a port's MTU is \"link-mtu\"; \"mtu\" is RoCE's, at the top "
				"level");
	if (!doc_expect_keys(map, names.name, error))
		return !*error;
	if (profiles && doc_get(map, "profile"))
		read_profile(patch, doc_get(map, "profile"), profiles, error);
	read_port(patch, map, error);
	read_node(patch, map, error);
	return !*error;
}

void patch_for_peer(struct patch *peer, const struct patch *patch)
{
	*peer = (struct patch){ .link = patch->link };
	if (patch->mask.rate)
		set(peer, &peer->value.rate, patch->value.rate);
	if (patch->mask.delay)
		set(peer, &peer->value.delay, patch->value.delay);
}

bool patch_sets_ports(const struct patch *patch)
{
	static const struct lossless_settings nothing;

	return patch->mtu || patch->link != LINK_KEEP || patch->wakes_watchdog ||
	       memcmp((const u8 *)&patch->mask, (const u8 *)&nothing, sizeof(nothing)) != 0;
}

bool patch_sets_nodes(const struct patch *patch)
{
	return patch->sets_pool || patch->sets_shared_headroom || patch->sets_nic;
}

static const struct lossless_settings *lay_over(struct scenario *scenario,
						const struct patch *patch,
						const struct lossless_settings *old)
{
	const u8 *value = (const u8 *)&patch->value, *mask = (const u8 *)&patch->mask;
	struct lossless_settings given = *old;
	u8 *bytes = (u8 *)&given;

	if (patch->wakes_watchdog && given.wd_action == TC_LOSSLESS_WD_OFF)
		given.wd_action = TC_LOSSLESS_WD_DROP;
	for (size_t i = 0; i < sizeof(given); i++)
		bytes[i] = (bytes[i] & ~mask[i]) | value[i];
	return scenario_share(scenario, &given, sizeof(given));
}

void patch_apply_port(struct scenario *scenario, struct patch *patch,
		      struct port_settings *settings)
{
	if (settings->given != patch->last_before) {
		patch->last_before = settings->given;
		patch->last_after = lay_over(scenario, patch, settings->given);
	}
	settings->given = patch->last_after;
	if (patch->mtu)
		settings->mtu = patch->mtu;
	if (patch->link != LINK_KEEP)
		settings->down = patch->link == LINK_DOWN;
}

const char *nic_settings_get(const struct nic_settings *nic, const char *name)
{
	for (u32 i = 0; i < nic->n; i++)
		if (!strcmp(nic->setting[i].name, name))
			return nic->setting[i].value;
	return NULL;
}

void patch_apply_node(struct scenario *scenario, const struct patch *patch, struct node *node)
{
	struct node_settings *settings = &node->settings;
	g_autofree struct nic_settings *nic = NULL;

	if (node->is_switch && patch->sets_pool)
		settings->pool = patch->pool;
	if (node->is_switch && patch->sets_shared_headroom)
		settings->shared_headroom = patch->shared_headroom;
	if (node->is_switch || !patch->sets_nic)
		return;

	nic = g_malloc0(sizeof(*nic) + MAX_NIC_KEYS * sizeof(*nic->setting));
	for (u32 i = 0; nic_keys[i].name; i++) {
		const char *name = nic_keys[i].name;
		const char *value = patch->nic[i] ?: nic_settings_get(settings->nic, name);

		if (value)
			nic->setting[nic->n++] = (struct nic_setting){ name, value };
	}
	settings->nic = scenario_share(scenario, nic,
				       sizeof(*nic) + nic->n * sizeof(*nic->setting));
}
