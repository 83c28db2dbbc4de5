/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that turn a document into a scenario. Each reads its part of scenario->doc. */
#ifndef ROCELAB_BUILD_H
#define ROCELAB_BUILD_H

#include "doc.h"
#include "scenario.h"

#define MAX_HOSTS	16384
#define MAX_SWITCHES	4096
#define MAX_CABLES	65536
#define MAX_FLOWS	(4 << 20)
#define MAX_PROFILES	1024
#define MAX_NAME_BYTES	128
#define MAX_TIME	(24 * 3600 * 1000000000ULL)
#define MAX_FLOW_BYTES	(1ULL << 44)

#define TIME_RANGE	RANGE(UNIT_TIME, 0, MAX_TIME)

/* Takes @doc, and @notes. */
struct scenario *scenario_build(struct doc *doc, GPtrArray *notes, GError **error);

/* Zeroed, and freed with the scenario. */
void *scenario_alloc(struct scenario *scenario, size_t n, size_t size);
/* Takes @array, and returns its elements. */
void *scenario_keep(struct scenario *scenario, GArray *array, u32 *n);
/* A lasting copy, the same one for equal bytes. */
const void *scenario_share(struct scenario *scenario, const void *bytes, size_t size);

bool topology_build(struct scenario *scenario, GError **error);
void addresses_assign(struct scenario *scenario);
bool routing_choose(struct scenario *scenario, GError **error);
bool profiles_apply(struct scenario *scenario, GError **error);
void short_keys_apply(struct scenario *scenario, GError **error);
bool changes_build(struct scenario *scenario, GError **error);
bool traffic_build(struct scenario *scenario, GError **error);
void fct_number_flows(struct scenario *scenario);

/* The addresses of the hosts on one switch. False if it has none. */
bool switch_prefix(const struct scenario *scenario, u32 node, u32 *prefix, u8 *length);

/* What a list of names such as "leaf*", "h[1-8]" or "sw0:swp1" picks, in order, each once. */
struct selection {
	GArray *nodes;		/* those named whole */
	GArray *ports;		/* theirs, and those named singly */
};

void selection_clear(struct selection *selection);
#define AUTO_SELECTION __attribute__((cleanup(selection_clear))) struct selection

bool select_any(struct scenario *scenario, const struct doc *names, struct selection *selection,
		GError **error);
/* NULL on error. Patterns pass over what is not wanted; naming it is an error. */
GArray *select_nodes(struct scenario *scenario, const struct doc *names, bool hosts_only,
		     GError **error);

/* For what the user calls a node, port, job or stage. */
bool check_name(const struct doc *at, const char *name, GError **error);

bool fail_unknown_node(const struct scenario *scenario, const struct doc *at, const char *name,
		       GError **error);

/* Count @steps against the limit on the work that one file may ask for. */
bool scenario_spend(struct scenario *scenario, const struct doc *at, u64 steps, GError **error);

/* The key of a port in scenario->port_by_name. */
char *port_key(u32 node, const char *name);

#endif
