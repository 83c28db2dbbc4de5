/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A diagnosis in the making. Each detective looks for one family of causes, and
 * blames the links that it has explained, so that later ones pass over them.
 *
 * They know only what an operator would. The settings that injure a port
 * (rx-rate, loss, corrected) and the scenario's faults, changes and flows are
 * never read.
 */
#ifndef ROCELAB_INQUIRY_H
#define ROCELAB_INQUIRY_H

#include "run/text.h"
#include "why.h"

/* A cause comes before whatever it can bring about. */
enum rank {
	RANK_DEADLOCK,
	RANK_STORM,
	RANK_BROKEN_LINK,
	RANK_MISMATCH,
	RANK_HEADROOM,
	RANK_LOSS,		/* this and those above lose frames */
	RANK_SLOW,
	RANK_LATENT,		/* nothing lost yet, but nothing prevents it */
	RANK_ECN,
	RANK_WATCHDOG,
	RANK_COLLISION,
	RANK_BACKPRESSURE,
	RANK_UNEXPLAINED,
};

struct inquiry {
	const struct scenario *scenario;
	const struct snapshot *snapshot;
	const struct port_state *ports;
	struct findings *findings;
	GArray *pauses;
	bool *blamed;		/* by link */
};

#define COUNT(q, port, prio, name) ((q)->ports[port].counters[prio][TCA_LOSSLESS_COUNTER_##name])
#define TOTAL(q, port, name)	port_total(&(q)->ports[port], TCA_LOSSLESS_COUNTER_##name)
#define STAT(q, port, name)	((q)->ports[port].stats[TCA_LOSSLESS_STATS_##name])

#define TIME_TEXT(ns)		(figure_time((double)(ns)).text)
#define SIZE_TEXT(bytes)	(figure_size((double)(bytes)).text)
#define RATE_TEXT(rate)		(figure_rate(8.0 * (double)(rate)).text)

#define for_each_prio(prio) for (u32 (prio) = 0; (prio) < TC_LOSSLESS_PRIOS; (prio)++)

#define for_each_port_of(port, node)						\
	for (u32 port##_n = 0, (port);						\
	     port##_n < (node)->n_ports && ((port) = (node)->ports[port##_n], true); port##_n++)

#define for_each_pause(edge, q)							\
	for (struct pause_edge *(edge) = (struct pause_edge *)(q)->pauses->data;	\
	     (edge) && (edge) != &g_array_index((q)->pauses, struct pause_edge, (q)->pauses->len); \
	     (edge)++)

static inline const struct node *node_of(const struct inquiry *q, u32 port)
{
	return &q->scenario->nodes[q->scenario->ports[port].node];
}

static inline const struct nic_state *nic_of(const struct inquiry *q, u32 port)
{
	return &q->snapshot->nics[node_of(q, port)->number];
}

static inline const struct lossless_prio_settings *prio_of(const struct inquiry *q, u32 port,
							   u32 prio)
{
	return &q->ports[port].settings.prio[prio];
}

static inline bool has_pfc(const struct inquiry *q, u32 port, u32 prio)
{
	return q->ports[port].lossless && prio_of(q, port, prio)->pfc == 1;
}

static inline u32 roce_dscp(const struct inquiry *q)
{
	return q->scenario->tclass >> 2U;
}

static inline bool is_trunk(const struct inquiry *q, u32 port)
{
	return node_of(q, port)->is_switch && node_of(q, port_peer(port))->is_switch;
}

static inline void blame(struct inquiry *q, u32 port)
{
	q->blamed[port_link(port)] = true;
}

static inline bool is_blamed(const struct inquiry *q, u32 port)
{
	return q->blamed[port_link(port)];
}

bool has_finding_up_to(const struct inquiry *q, enum rank rank);

/* One of a NIC's settings, or "". */
const char *nic_setting_of(const struct inquiry *q, u32 port, const char *name);

/* pauses.c */
void trace_pauses(struct inquiry *q);
double sending_ns(const struct inquiry *q, u32 port, u64 bytes);
double busy_ns(const struct inquiry *q, u32 port);
double paused_share(const struct inquiry *q, u32 port, u32 prio);
/* Whether the routing rule lets a frame that left by @from go on by @to, at the next node. */
bool may_follow(const struct inquiry *q, u32 from, u32 to);
/* Whether a port's peer sent more XOFFs than its qdisc knows of. */
bool has_foreign_pauses(const struct inquiry *q, u32 port, u32 prio);

/* The detectives, in the order in which they work. */
void find_storms(struct inquiry *q);
void find_deadlocks(struct inquiry *q);
void find_bad_links(struct inquiry *q);
void find_small_mtus(struct inquiry *q);
void find_mismatches(struct inquiry *q);
void find_lossy_classes(struct inquiry *q);
void find_short_headroom(struct inquiry *q);
void find_missing_ecn(struct inquiry *q);
void find_collisions(struct inquiry *q);
void find_backpressure(struct inquiry *q);
void find_other_losses(struct inquiry *q);

#endif
