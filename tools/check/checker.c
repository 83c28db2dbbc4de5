// SPDX-License-Identifier: GPL-2.0
/* Running the checks, and gathering what they report. */

#include "checker.h"

static const char *const kind_names[] = {
	[KIND_UNREACHABLE] = "unreachable",
	[KIND_LOSSY_CLASS] = "lossy-class",
	[KIND_PRIORITY_MISMATCH] = "priority-mismatch",
	[KIND_MTU_MISMATCH] = "mtu-mismatch",
	[KIND_SHORT_HEADROOM] = "short-headroom",
	[KIND_DEADLOCK] = "deadlock",
	[KIND_POOL] = "pool-overcommitted",
	[KIND_WATCHDOG_HASTY] = "watchdog-hasty",
	[KIND_IMPAIRED] = "impaired",
	[KIND_DRIFT] = "drift",
	[KIND_ECN_OFF] = "ecn-off",
	[KIND_THRESHOLD_ORDER] = "threshold-order",
	[KIND_CC_OFF] = "cc-off",
	[KIND_CNP_PAUSABLE] = "cnp-pausable",
	[KIND_EXCESS_PFC] = "excess-pfc",
	[KIND_WATCHDOG_OFF] = "watchdog-off",
	[KIND_WATCHDOG_ACTION] = "watchdog-action",
};

struct reported {
	struct finding *finding;
	u32 last_port;
	u32 more;
};

static guint hash_settings(const void *key)
{
	const struct port_settings *settings = key;

	return g_direct_hash(settings->given) + settings->mtu;
}

static gboolean equal_settings(const void *a, const void *b)
{
	const struct port_settings *left = a, *right = b;

	return left->given == right->given && left->mtu == right->mtu;
}

struct checker *checker_new(const struct scenario *scenario, struct findings *findings)
{
	struct checker *c = g_new0(struct checker, 1);

	c->scenario = scenario;
	c->findings = findings;
	c->force = g_new(const struct lossless_settings *, scenario->n_ports);
	c->resolved = g_hash_table_new_full(hash_settings, equal_settings, NULL, g_free);
	c->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	for (u32 port = 0; port < scenario->n_ports; port++) {
		struct port_settings *settings = &scenario->ports[port].settings;
		struct lossless_settings *force = g_hash_table_lookup(c->resolved, settings);

		if (!force) {
			force = g_new(struct lossless_settings, 1);
			port_settings_resolve(force, settings);
			g_hash_table_insert(c->resolved, settings, force);
		}
		c->force[port] = force;
	}
	return c;
}

static void count_ports(void *key, void *value, void *unused)
{
	const struct reported *reported = value;

	if (reported->more)
		g_string_append_printf(reported->finding->message,
				       " The same goes for %u more port%s of this node.",
				       reported->more, reported->more > 1 ? "s" : "");
}

void checker_free(struct checker *c)
{
	g_hash_table_foreach(c->reported, count_ports, NULL);
	g_hash_table_unref(c->reported);
	g_hash_table_unref(c->resolved);
	g_free(c->force);
	g_free(c);
}

struct finding *report(struct checker *c, enum problem kind, u32 port, const char *format, ...)
{
	g_autofree char *message = NULL, *key = NULL;
	struct reported *reported;
	va_list args;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);

	key = g_strdup_printf("%u %s", c->scenario->ports[port].node, message);
	reported = g_hash_table_lookup(c->reported, key);
	if (reported) {
		reported->more += port != reported->last_port;
	} else {
		reported = g_new0(struct reported, 1);
		reported->finding = findings_add(c->findings, kind_names[kind], kind, port, "%s",
						 message);
		g_hash_table_insert(c->reported, g_steal_pointer(&key), reported);
	}
	reported->last_port = port;
	return reported->finding;
}

void fix_settings(struct checker *c, struct finding *finding, u32 port,
		  const struct lossless_settings *wanted)
{
	g_autoptr(GString) words = g_string_new(NULL);

	append_tc_words(words, c->force[port], wanted);
	if (words->len)
		finding_fix_tc(c->findings, finding, port, "%s", words->str + 1);
}

bool is_switch_port(const struct checker *c, u32 port)
{
	return c->scenario->nodes[c->scenario->ports[port].node].is_switch;
}

static bool is_spare(const struct checker *c, u32 port)
{
	return !is_switch_port(c, port) &&
	       c->scenario->nodes[c->scenario->ports[port].node].ports[0] != port;
}

bool carries_roce(const struct checker *c, u32 port)
{
	return !c->scenario->ports[port].settings.down && !is_spare(c, port) &&
	       !is_spare(c, port_peer(port));
}

/* The fabric is routed, so no frame has a tag to trust. */
u32 prio_of(const struct lossless_settings *force, u32 dscp)
{
	return force->trust == TC_LOSSLESS_TRUST_DSCP ? force->dscp_prio[dscp] : 0;
}

bool has_any_pfc(const struct lossless_settings *force)
{
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (force->prio[prio].pfc)
			return true;
	return false;
}

u32 roce_prios(const struct checker *c, u32 port)
{
	u32 prios = 0;

	for_each_bit(dscp, c->dscps)
		prios |= BIT(prio_of(c->force[port], dscp));
	return prios;
}

u32 nic_number(const struct node *host, const char *name, u32 absent)
{
	const char *value = nic_settings_get(host->settings.nic, name);

	return value && g_ascii_isdigit(*value) ? (u32)g_ascii_strtod(value, NULL) : absent;
}

void check_fabric(const struct scenario *scenario, struct findings *findings)
{
	AUTO_FREE(checker) c = checker_new(scenario, findings);

	/* This finds the DSCPs that the others go by. */
	check_classes(c);
	check_mtus(c);
	check_buffers(c);
	check_watchdogs(c);
	check_routes(c);
}

void check_impairments(const struct scenario *scenario, struct findings *findings)
{
	AUTO_FREE(checker) c = checker_new(scenario, findings);

	for_each_roce_port(port, c) {
		const struct lossless_settings *force = c->force[port];

		if (force->loss)
			finding_fix_tc(findings,
				       report(c, KIND_IMPAIRED, port,
					      "The cable is set to ruin %s of the frames.",
					      UNIT_TEXT(UNIT_FRACTION, force->loss)),
				       port, "loss 0");
		if (force->rx_rate < force->rate)
			finding_fix_tc(findings,
				       report(c, KIND_IMPAIRED, port,
					      "The port is set to receive at %s, on a link of %s.",
					      RATE(force->rx_rate), RATE(force->rate)),
				       port, "rx-rate auto");
	}
}
