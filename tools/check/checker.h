/* SPDX-License-Identifier: GPL-2.0 */
/* What the checks share. */
#ifndef ROCELAB_CHECKER_H
#define ROCELAB_CHECKER_H

#include "check.h"
#include "scenario/keys.h"

/* Most important first: what loses frames or stops the fabric, then what slows it. */
enum problem {
	KIND_UNREACHABLE,
	KIND_LOSSY_CLASS,
	KIND_PRIORITY_MISMATCH,
	KIND_MTU_MISMATCH,
	KIND_SHORT_HEADROOM,
	KIND_DEADLOCK,
	KIND_POOL,
	KIND_WATCHDOG_HASTY,
	KIND_IMPAIRED,
	KIND_DRIFT,
	KIND_ECN_OFF,
	KIND_THRESHOLD_ORDER,
	KIND_CC_OFF,
	KIND_CNP_PAUSABLE,
	KIND_EXCESS_PFC,
	KIND_WATCHDOG_OFF,
	KIND_WATCHDOG_ACTION,
};

struct checker {
	const struct scenario *scenario;
	struct findings *findings;
	const struct lossless_settings **force;	/* by port; equal ones are shared */
	u64 dscps;				/* a bit for each that RoCE uses */
	GHashTable *resolved, *reported;
};

struct checker *checker_new(const struct scenario *scenario, struct findings *findings);
void checker_free(struct checker *c);
DEFINE_AUTO_FREE(checker)

/* Ports of one node with the same message share a finding, which the caller adds its fix to. */
struct finding *report(struct checker *c, enum problem kind, u32 port, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* Add the tc command that gives a port the @wanted settings, if it lacks any. */
void fix_settings(struct checker *c, struct finding *finding, u32 port,
		  const struct lossless_settings *wanted);

/* Its link is up, and is not a host's spare. */
bool carries_roce(const struct checker *c, u32 port);
bool is_switch_port(const struct checker *c, u32 port);
u32 prio_of(const struct lossless_settings *force, u32 dscp);
bool has_any_pfc(const struct lossless_settings *force);
/* A bit for each priority that RoCE has on a port. */
u32 roce_prios(const struct checker *c, u32 port);
/* A NIC's setting as a number, or @absent. */
u32 nic_number(const struct node *host, const char *name, u32 absent);

static inline u32 next_roce_port(const struct checker *c, u32 port)
{
	while (port < c->scenario->n_ports && !carries_roce(c, port))
		port++;
	return port;
}

#define for_each_roce_port(port, c)						\
	for (u32 port = next_roce_port(c, 0); (port) < (c)->scenario->n_ports;	\
	     (port) = next_roce_port(c, (port) + 1))

static inline u32 next_bit(u64 bits, u32 bit)
{
	return bit < 64 && bits >> bit ? bit + __builtin_ctzll(bits >> bit) : 64;
}

#define for_each_bit(bit, bits) \
	for (u32 bit = next_bit(bits, 0); (bit) < 64; (bit) = next_bit(bits, (bit) + 1))

#define RATE(value) UNIT_TEXT(UNIT_RATE, value)
#define TIME(value) UNIT_TEXT(UNIT_TIME, value)

void check_classes(struct checker *c);
void check_mtus(struct checker *c);
void check_buffers(struct checker *c);
void check_watchdogs(struct checker *c);
void check_routes(struct checker *c);

#endif
