// SPDX-License-Identifier: GPL-2.0
/* The top-level keys, such as "pfc" and "cc", that set one thing on the whole fabric. */

#include "build.h"
#include "patch.h"

enum toggle {
	TOGGLE_ABSENT,
	TOGGLE_OFF,
	TOGGLE_ON,
};

struct toggles {
	enum toggle pfc, ecn, watchdog;
	u64 limit;	/* 0: not given */
	u8 dscp;
};

static enum toggle read_toggle(const struct scenario *s, const char *key, GError **error)
{
	const struct doc *item = doc_get(s->doc, key);

	return item ? TOGGLE_OFF + doc_bool(item, error) : TOGGLE_ABSENT;
}

/* Off is off on every priority. On is on for RoCE's, and leaves the others. */
static bool toggled(enum toggle toggle, bool was_on, bool is_roce)
{
	return toggle != TOGGLE_OFF && (was_on || (toggle == TOGGLE_ON && is_roce));
}

static const struct lossless_settings *toggle(struct scenario *s, const struct toggles *t,
					      const struct port_settings *old, bool on_switch)
{
	struct lossless_settings given = *old->given, force;
	u32 roce = given.dscp_prio[t->dscp];

	port_settings_resolve(&force, old);
	for (u32 p = 0; p < TC_LOSSLESS_PRIOS; p++) {
		bool pfc = toggled(t->pfc, force.prio[p].pfc, p == roce);
		bool ecn = toggled(t->ecn, force.prio[p].ecn, p == roce);

		if (pfc != force.prio[p].pfc)
			given.prio[p].pfc = pfc;
		if (ecn != force.prio[p].ecn)
			given.prio[p].ecn = ecn;
		if (t->limit && on_switch && !pfc)
			given.prio[p].limit = t->limit;
	}
	if (t->watchdog == TOGGLE_OFF)
		given.wd_action = TC_LOSSLESS_WD_OFF;
	else if (t->watchdog == TOGGLE_ON && given.wd_action == TC_LOSSLESS_WD_OFF)
		given.wd_action = TC_LOSSLESS_WD_DROP;
	return scenario_share(s, &given, sizeof(given));
}

static void apply_toggles(struct scenario *s, GError **error)
{
	const struct toggles t = {
		.pfc = read_toggle(s, "pfc", error),
		.ecn = read_toggle(s, "ecn", error),
		.watchdog = read_toggle(s, "watchdog", error),
		.limit = doc_get_number(s->doc, "limit", RANGE(UNIT_SIZE, 1, TC_LOSSLESS_MAX_SIZE),
					0, error),
		.dscp = s->tclass >> 2,
	};

	for (u32 i = 0; i < s->n_ports && (t.pfc || t.ecn || t.watchdog || t.limit); i++) {
		struct port *port = &s->ports[i];

		port->settings.given = toggle(s, &t, &port->settings,
					      s->nodes[port->node].is_switch);
	}
}

static void copy_key(struct doc *to, const struct scenario *s, const char *key)
{
	if (doc_get(s->doc, key))
		doc_put(to, key, doc_copy(doc_get(s->doc, key)));
}

/* The first mechanism that is asked for and works only with selective repeat, or NULL. */
static const struct doc *needs_selective(const struct scenario *s, GError **error)
{
	const struct doc *cc = doc_get(s->doc, "cc"), *balance = doc_get(s->doc, "balance");

	if (cc && same_word(doc_text(cc, error), "nscc"))
		return cc;
	if (balance && same_word(doc_text(balance, error), "spray"))
		return balance;
	return read_toggle(s, "trim", error) == TOGGLE_ON ? doc_get(s->doc, "trim") : NULL;
}

static void choose_recovery(const struct scenario *s, struct doc *nic, GError **error)
{
	const struct doc *recovery = doc_get(s->doc, "recovery"), *need = needs_selective(s, error);

	copy_key(nic, s, "recovery");
	if (need && !recovery)
		doc_add_text(nic, "recovery", "selective");
	else if (need && same_word(doc_text(recovery, error), "go-back-n"))
		doc_fail(error, recovery, "%s \"%s\" needs selective recovery, not go-back-n",
			 need->key, need->text);
}

/* Spraying is the NICs' doing, over switches that hash. The rest is the switches'. */
static void choose_balance(const struct scenario *s, struct doc *nic, struct doc *port,
			   GError **error)
{
	const char *const *words = WORDS("ecmp", "flowlet", "global", "spray");
	const char *word = words[doc_get_choice(s->doc, "balance", words, 0, error)];
	bool spray = !strcmp(word, "spray");

	if (!doc_get(s->doc, "balance"))
		return;
	doc_add_text(nic, "spray", "%s", spray ? "on" : "off");
	doc_add_text(port, "balance", "%s", spray ? "ecmp" : word);
}

static void apply_mechanisms(struct scenario *s, GError **error)
{
	AUTO_FREE(doc) nic = doc_new(DOC_MAP, s->doc->file, s->doc->line);
	AUTO_FREE(doc) port = doc_new(DOC_MAP, s->doc->file, s->doc->line);
	enum toggle trim = read_toggle(s, "trim", error);
	struct patch for_hosts = {}, for_switches = {};

	copy_key(nic, s, "cc");
	choose_recovery(s, nic, error);
	choose_balance(s, nic, port, error);
	if (trim)
		doc_add_text(port, "trim", "%s", trim == TOGGLE_ON ? "on" : "off");

	patch_read(&for_hosts, nic, NULL, NULL, error);
	for (u32 i = 0; i < s->n_hosts; i++)
		patch_apply_node(s, &for_hosts, &s->nodes[s->hosts[i]]);

	patch_read(&for_switches, port, NULL, NULL, error);
	for (u32 i = 0; i < s->n_ports && patch_sets_ports(&for_switches); i++)
		if (s->nodes[s->ports[i].node].is_switch)
			patch_apply_port(s, &for_switches, &s->ports[i].settings);
}

void short_keys_apply(struct scenario *scenario, GError **error)
{
	apply_toggles(scenario, error);
	apply_mechanisms(scenario, error);
}
