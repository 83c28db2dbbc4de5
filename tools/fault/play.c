// SPDX-License-Identifier: GPL-2.0
/* What each fault does to a port, and how it is undone. */

#include "fault.h"
#include "scenario/build.h"

/* Faults of one family change the same settings. */
static u32 family(u32 kind)
{
	if (kind == FAULT_SLOW_NIC)
		return FAULT_STUCK_NIC;
	return kind == FAULT_LINK_FLAP ? FAULT_LINK_DOWN : kind;
}

static guint injury_hash(const void *data)
{
	const struct injury *injury = data;

	return injury->port * FAULT_KINDS + family(injury->kind);
}

static gboolean injury_equal(const void *a, const void *b)
{
	return injury_hash(a) == injury_hash(b);
}

GHashTable *injuries_new(void)
{
	return g_hash_table_new_full(injury_hash, injury_equal, g_free, NULL);
}

/* The fault's own rate, or else so many quarters of the link's. */
static u64 lower_rate(const struct fault *fault, u64 link_rate, u64 quarters, GError **error)
{
	if (fault->rate > link_rate)
		doc_fail(error, fault->doc, "the rate of a %s must not be above the link's, %s",
			 fault_names[fault->kind], UNIT_TEXT(UNIT_RATE, link_rate));
	return fault->rate ?: MAX(link_rate / 4 * quarters, TC_LOSSLESS_MIN_RATE);
}

/* A real switch does not notice, so the buffers that followed the old cable stay as they were. */
static void lengthen(const struct fault *fault, struct lossless_settings *given,
		     const struct lossless_settings *force, GError **error)
{
	if (fault->delay <= force->delay)
		doc_fail(error, fault->doc, "a long-cable must be longer than the present %s",
			 UNIT_TEXT(UNIT_LENGTH, force->delay));
	given->delay = fault->delay;
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		given->prio[prio].headroom = force->prio[prio].headroom;
		given->prio[prio].xoff = force->prio[prio].xoff;
	}
}

/* As from the factory: one lossy priority, no ECN and no watchdog. The hardware stays. */
static void reset(struct lossless_settings *given)
{
	const struct lossless_settings old = *given;

	lossless_settings_init(given);
	given->rate = old.rate;
	given->delay = old.delay;
	given->rx_rate = old.rx_rate;
	given->loss = old.loss;
	given->corrected = old.corrected;
	given->seed = old.seed;
	given->wd_action = TC_LOSSLESS_WD_OFF;
	memset(given->dscp_prio, 0, sizeof(given->dscp_prio));
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		given->prio[prio].pfc = false;
		given->prio[prio].ecn = false;
	}
}

static void harm(const struct fault *fault, const struct port_settings *old, struct injury *injury,
		 GError **error)
{
	struct lossless_settings *given = &injury->after, force;

	port_settings_resolve(&force, old);
	switch (fault->kind) {
	case FAULT_STUCK_NIC:
		given->rx_rate = 0;
		break;
	case FAULT_SLOW_NIC:
		given->rx_rate = lower_rate(fault, force.rate, 1, error);
		break;
	case FAULT_MARGINAL_LINK:
		given->rate = lower_rate(fault, force.rate, 3, error);
		given->loss = fault->loss;
		given->corrected = fault->corrected;
		break;
	case FAULT_LONG_CABLE:
		lengthen(fault, given, &force, error);
		break;
	case FAULT_SWITCH_RESET:
		reset(given);
		break;
	default:
		injury->is_down = true;
	}
}

static void injure(struct scenario *s, const struct fault *fault, u32 index, GHashTable *injuries,
		   GError **error)
{
	struct port *port = &s->ports[index];
	struct injury injury = {
		.kind = fault->kind, .port = index,
		.was_down = port->settings.down, .is_down = port->settings.down,
		.before = *port->settings.given, .after = *port->settings.given,
	};
	const struct injury *other = g_hash_table_lookup(injuries, &injury);

	if (other)
		doc_fail(error, fault->doc, "port %s of %s has a %s already, which must end first",
			 port->name, s->nodes[port->node].name, fault_names[other->kind]);
	harm(fault, &port->settings, &injury, error);
	g_hash_table_add(injuries, g_memdup2(&injury, sizeof(injury)));
	port->settings.given = scenario_share(s, &injury.after, sizeof(injury.after));
	port->settings.down = injury.is_down;
}

/* Each of these is one row of numbers, as given or as in force. */
struct rows {
	u64 *given;
	const u64 *before, *after, *force_now, *force_after;
};

#define ROWS(row) ((struct rows){ given.row, injury->before.row, injury->after.row, now.row, after.row })

static void restore(struct rows rows, int max)
{
	for (int i = 0; i <= max; i++)
		if (rows.before[i] != rows.after[i] &&
		    (rows.given[i] == rows.after[i] || rows.force_now[i] == rows.force_after[i]))
			rows.given[i] = rows.before[i];
}

/* A setting that someone has changed since the fault began stays as they left it. */
static void heal(struct scenario *s, const struct fault *fault, u32 index, GHashTable *injuries)
{
	const struct injury key = { .kind = fault->kind, .port = index };
	const struct injury *injury = g_hash_table_lookup(injuries, &key);
	struct port_settings *settings = &s->ports[index].settings;
	struct lossless_settings given = *settings->given, now, after;

	if (!injury || injury->kind != fault->kind)
		return;
	port_settings_resolve(&now, settings);
	port_settings_resolve(&after, &(struct port_settings){ &injury->after, settings->mtu, false });
	restore(ROWS(attr), TCA_LOSSLESS_PORT_MAX);
	for (u32 p = 0; p < TC_LOSSLESS_PRIOS; p++)
		restore(ROWS(prio[p].attr), TCA_LOSSLESS_PRIO_MAX);
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (given.dscp_prio[dscp] == injury->after.dscp_prio[dscp])
			given.dscp_prio[dscp] = injury->before.dscp_prio[dscp];
	settings->given = scenario_share(s, &given, sizeof(given));
	if (settings->down == injury->is_down)
		settings->down = injury->was_down;
	g_hash_table_remove(injuries, &key);
}

bool fault_play(struct scenario *s, const struct fault_step *step, GHashTable *injuries,
		struct change *change, GError **error)
{
	const struct fault *fault = step->fault;
	struct port_change *ports = scenario_alloc(s, fault->n_ports, sizeof(*ports));

	*change = (struct change){ .at = step->at, .n_ports = fault->n_ports, .ports = ports };
	for (u32 i = 0; i < fault->n_ports; i++) {
		ports[i].port = fault->ports[i];
		ports[i].before = s->ports[ports[i].port].settings;
		if (step->ends)
			heal(s, fault, ports[i].port, injuries);
		else
			injure(s, fault, ports[i].port, injuries, error);
		ports[i].after = s->ports[ports[i].port].settings;
	}
	return !*error;
}
