// SPDX-License-Identifier: GPL-2.0
/* Each switch's headroom, pool and thresholds. */

#include "checker.h"

struct pool {
	const struct node *node;
	struct lossless_layout layout;
};

static u64 headroom_needed(const struct checker *c, u32 port)
{
	return lossless_headroom(c->force[port_peer(port)]->rate,
				 c->force[port]->delay + c->force[port_peer(port)]->delay,
				 c->scenario->ports[port].settings.mtu);
}

static void check_headroom(struct checker *c, u32 port)
{
	const struct lossless_settings *force = c->force[port];
	u64 needed = headroom_needed(c, port);

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		u64 headroom = force->prio[prio].headroom;
		struct finding *finding;

		if (!force->prio[prio].pfc || headroom >= needed)
			continue;
		finding = report(c, KIND_SHORT_HEADROOM, port,
				 "Priority %u has %llu bytes of headroom, %llu too few: %s over %s "
				 "of cable at MTU %u needs %llu.",
				 prio, headroom, needed - headroom, RATE(force->rate),
				 UNIT_TEXT(UNIT_LENGTH, force->delay),
				 c->scenario->ports[port].settings.mtu, needed);
		finding->weight = (double)(needed - headroom);
		finding_fix_tc(c->findings, finding, port, "prio %u headroom %llu", prio, needed);
	}
}

static void check_pool_size(struct checker *c, const struct pool *pool)
{
	const struct lossless_layout *layout = &pool->layout;
	u32 first = pool->node->ports[0];
	struct finding *finding;
	u64 promised = 0;

	/* A dynamic threshold promises nothing: it shrinks as the pool fills. */
	for (u32 i = 0; i < pool->node->n_ports; i++) {
		for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
			const struct lossless_prio_settings *p =
				&c->force[pool->node->ports[i]]->prio[prio];

			if (p->pfc && !p->alpha)
				promised += p->xoff - MIN(p->xoff, p->reserved);
		}
	}
	if (layout->reserved + promised <= layout->size)
		return;
	finding = report(c, KIND_POOL, first,
			 "The pool has %llu bytes, but headroom and reserves take %llu, and the %u "
			 "ports' XOFF thresholds %llu more. %s",
			 layout->size, layout->reserved, pool->node->n_ports, promised,
			 layout->reserved > layout->size ?
				 "The qdisc refuses this." :
				 "Once it fills, ports that are not congested pause too.");
	if (layout->reserved + promised <= TC_LOSSLESS_MAX_POOL)
		finding_fix_tc(c->findings, finding, first, "pool %llu",
			       layout->reserved + promised);
	else
		finding_fix(finding, "# no pool is that large: lower xoff, or set alpha");
}

/* In an incast, all ports but one may need their headroom at once. */
static void check_shared_headroom(struct checker *c, const struct node *node)
{
	u64 shared = node->settings.shared_headroom, sum = 0, least = U64_MAX;

	for (u32 i = 0; i < node->n_ports && shared; i++) {
		sum += headroom_needed(c, node->ports[i]);
		least = MIN(least, headroom_needed(c, node->ports[i]));
	}
	if (shared && shared < sum - least)
		finding_fix_tc(c->findings,
			       report(c, KIND_POOL, node->ports[0],
				      "Shared headroom is %llu bytes, but an incast from %u ports "
				      "can need %llu.",
				      shared, node->n_ports - 1, sum - least),
			       node->ports[0], "shared-headroom %llu", sum - least);
}

/* What each of @n ports holds when it pauses, if all of them fill together. */
static u64 pause_level(const struct pool *pool, const struct lossless_prio_settings *p, u64 n)
{
	double alpha = (double)p->alpha / TC_LOSSLESS_ONE;
	double share = p->alpha ? alpha / (1 + (double)n * alpha) : 1 / (double)n;

	return MIN(p->xoff, p->reserved + (u64)(share * (double)pool->layout.shared));
}

static void lower_ecn(struct checker *c, struct finding *finding, u32 port, u32 prio, u64 level)
{
	struct lossless_settings wanted = *c->force[port];
	struct lossless_prio_settings *p = &wanted.prio[prio];

	p->ecn_max = MIN(p->ecn_max, level * 2 / 3);
	p->ecn_min = MIN(p->ecn_min, p->ecn_max / 4);
	fix_settings(c, finding, port, &wanted);
}

/* With every port congested, each queue is no deeper than one port's share of the pool. */
static u64 crowded_level(const struct pool *pool, const struct lossless_prio_settings *p)
{
	return pause_level(pool, p, pool->node->n_ports);
}

/* False if the port's own thresholds are out of order. */
static bool check_own_order(struct checker *c, const struct pool *pool, u32 port, u32 prio)
{
	const struct lossless_prio_settings *p = &c->force[port]->prio[prio];
	u64 alone = pause_level(pool, p, 1), crowded = crowded_level(pool, p);
	struct finding *finding;

	if (!p->ecn || !p->pfc)
		return true;
	/* A pool with nothing to share has its own finding, and no ECN setting would help. */
	if (!pool->layout.shared)
		return false;
	if (p->ecn_max > alone)
		finding = report(c, KIND_THRESHOLD_ORDER, port,
				 "Priority %u marks from %llu to %llu bytes, but pauses at %llu, "
				 "so PFC acts %s.",
				 prio, p->ecn_min, p->ecn_max, alone,
				 p->ecn_min >= alone ? "before ECN" :
						       "before ECN is at full strength");
	else if (p->ecn_min >= crowded)
		finding = report(c, KIND_THRESHOLD_ORDER, port,
				 "Priority %u marks from %llu bytes, but with a fan-in from all %u "
				 "ports each pauses at %llu, so PFC acts before ECN.",
				 prio, p->ecn_min, pool->node->n_ports, crowded);
	else
		return true;
	lower_ecn(c, finding, port, prio, MIN(alone, 3 * crowded));
	return false;
}

/* ECN goes by the egress queue, which the fewest ports that can fill it share between them. */
static void check_fan_in(struct checker *c, const struct pool *pool, u32 port, u32 prio,
			 const GArray *ingresses)
{
	const struct lossless_settings *force = c->force[port];
	u64 depth = U64_MAX, fan_in = 0;
	u32 first_to_pause = port;

	for (u32 i = 0; i < ingresses->len; i++) {
		u32 ingress = g_array_index(ingresses, u32, i);
		u64 n = (force->rate + c->force[ingress]->rate - 1) / c->force[ingress]->rate;
		u64 together = n * pause_level(pool, &c->force[ingress]->prio[prio], n);

		if (together < depth) {
			depth = together;
			fan_in = n;
			first_to_pause = ingress;
		}
	}
	if (force->prio[prio].ecn && force->prio[prio].ecn_max > depth)
		lower_ecn(c,
			  report(c, KIND_THRESHOLD_ORDER, port,
				 "Priority %u marks up to %llu bytes, but with a fan-in of %llu, "
				 "ports like %s pause when this queue holds %llu.",
				 prio, force->prio[prio].ecn_max, fan_in,
				 c->scenario->ports[first_to_pause].name, depth),
			  port, prio, depth);
}

static void check_ecn_on(struct checker *c, u32 port, u32 prio)
{
	const struct lossless_settings *force = c->force[port];
	struct finding *finding;

	/* A class that is on the wrong priority has its own finding. */
	if (force->prio[prio].ecn || (!force->prio[prio].pfc && has_any_pfc(force)))
		return;
	finding = report(c, KIND_ECN_OFF, port,
			 "ECN is off on priority %u, so nothing slows senders before the queue is "
			 "full.",
			 prio);
	finding_fix_tc(c->findings, finding, port, "prio %u ecn on", prio);
}

static void check_thresholds(struct checker *c, const struct pool *pool, u32 prio)
{
	g_autoptr(GArray) sound = g_array_new(FALSE, FALSE, sizeof(u32));
	g_autoptr(GArray) ingresses = g_array_new(FALSE, FALSE, sizeof(u32));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (u32 i = 0; i < pool->node->n_ports; i++) {
		u32 port = pool->node->ports[i];
		const struct lossless_settings *force = c->force[port];

		if (!carries_roce(c, port) || !(roce_prios(c, port) & BIT(prio)))
			continue;
		check_ecn_on(c, port, prio);
		if (!check_own_order(c, pool, port, prio))
			continue;
		g_array_append_val(sound, port);
		if (force->prio[prio].pfc && g_hash_table_add(seen, (void *)force))
			g_array_append_val(ingresses, port);
	}
	for (u32 i = 0; i < sound->len; i++)
		check_fan_in(c, pool, g_array_index(sound, u32, i), prio, ingresses);
}

void check_buffers(struct checker *c)
{
	const struct scenario *s = c->scenario;

	for_each_roce_port(port, c) {
		if (is_switch_port(c, port))
			check_headroom(c, port);
	}
	for (u32 i = 0; i < s->n_switches; i++) {
		struct lossless_demand demand = switch_demand(s, s->switches[i]);
		struct pool pool = { .node = &s->nodes[s->switches[i]] };

		pool.layout = lossless_pool_layout(&demand, pool.node->settings.pool,
						   pool.node->settings.shared_headroom);
		check_pool_size(c, &pool);
		check_shared_headroom(c, pool.node);
		for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
			check_thresholds(c, &pool, prio);
	}
}
