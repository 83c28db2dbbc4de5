/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fabric and an experiment on it, as plain data. Sizes are bytes, times are
 * nanoseconds from the start of the traffic, and addresses are IPv4 in host
 * order. Things refer to each other by index. A loaded scenario never changes.
 */
#ifndef ROCELAB_SCENARIO_H
#define ROCELAB_SCENARIO_H

#include <glib.h>
#include <linux/if.h>
#include <linux/if_ether.h>
#include <stdio.h>

#include "auto.h"
#include "settings.h"

#define SCENARIO_VERSION	1
#define NO_INDEX		U32_MAX
/* Each link is a /31 of its own. */
#define LINK_PREFIX_LEN		31
/* Every host's address is in 10.0.0.0/8. */
#define HOST_NETWORK		0x0a000000U
#define HOST_NETWORK_LEN	8

/* A file in the RDMA device's cc/ directory, and what to write to it. */
struct nic_setting {
	const char *name;
	const char *value;
};

/* Only what was given, in the order in which to write it. Equal pointers mean equal settings. */
struct nic_settings {
	u32 n;
	struct nic_setting setting[];
};

struct node_settings {
	u64 pool;			/* of a switch, or TC_LOSSLESS_AUTO */
	u64 shared_headroom;		/* of a switch; 0: each port has its own */
	const struct nic_settings *nic;	/* never NULL */
};

struct port_settings {
	/* As given, so mostly TC_LOSSLESS_AUTO; always has a rate. Shared between equal ports. */
	const struct lossless_settings *given;
	u32 mtu;			/* of the network device */
	bool down;			/* both ends of a link agree */
};

struct node {
	const char *name;		/* the user's: any printable text */
	const char *id;			/* the name if it is safe as a file name, or a stand-in */
	bool is_switch;
	u32 tier;			/* hosts 0, their switches 1, and so on up */
	u32 number;			/* among the hosts, or among the switches */
	u32 n_ports;			/* at least one */
	const u32 *ports;		/* a host's RDMA device and address are on ports[0] */
	struct node_settings settings;
};

/* Link n joins ports 2n and 2n + 1. */
struct port {
	const char *name;		/* the user's: any printable text */
	char ifname[IFNAMSIZ];		/* the name if Linux allows it, or a stand-in */
	u32 node;
	u32 address;
	u8 mac[ETH_ALEN];
	struct port_settings settings;
};

static inline u32 port_peer(u32 port)
{
	return port ^ 1;
}

static inline u32 port_link(u32 port)
{
	return port / 2;
}

enum routing {
	ROUTING_UP_DOWN,
	ROUTING_SHORTEST,
	ROUTING_CLOCKWISE,		/* only from a link's first end to its second */
};

enum pattern {
	PATTERN_FLOWS,
	PATTERN_INCAST,
	PATTERN_PERMUTATION,
	PATTERN_ALL_TO_ALL,
	PATTERN_ALL_REDUCE,
	PATTERN_POISSON,
};

enum operation {
	OP_WRITE,
	OP_READ,			/* the data still goes from src to dst, so dst posts it */
	OP_SEND,
	OP_UDP,				/* plain datagrams, which may be lost */
};

struct job {
	const char *name;
	enum pattern pattern;
	enum operation op;
	u64 message;			/* of one work request or datagram; 0: not given */
	u64 rate;			/* OP_UDP: bytes a second of each flow; 0: the link's */
	u32 ranks;			/* hosts that take part */
	u64 size;			/* of a flow; for all-reduce, of the whole vector */
	u32 rounds;
	u32 first_flow, n_flows;
};

/*
 * A flow starts at @start, or when its gate opens if that is later. It ends
 * after @bytes or after @duration, whichever is first; 0 is no limit, and at
 * least one is given.
 */
struct flow {
	u32 job;
	u32 src, dst;			/* nodes */
	u32 connection;			/* flows that share one go in order over one queue pair */
	u32 waits_for;			/* a gate, or NO_INDEX */
	u32 opens;			/* the gate that counts this flow's end, or NO_INDEX */
	u64 start;
	u64 bytes;
	u64 duration;
	u16 label, ordinal;		/* only for the ports in ns-3's output format */
	u8 tclass;
};

/* One of the user's own programs, for "sh -c" on a node. */
struct node_command {
	u32 node;
	u64 start;
	const char *line;
	bool background;		/* is not waited for, and is stopped at the end */
};

struct port_change {
	u32 port;
	struct port_settings before, after;
};

struct node_change {
	u32 node;
	struct node_settings before, after;
};

/* Each "after" is complete, and takes in every earlier change. */
struct change {
	u64 at;
	u32 n_ports, n_nodes;
	const struct port_change *ports;
	const struct node_change *nodes;
};

enum ns3_dialect {
	NS3_HPCC,			/* SimAI writes the same */
	NS3_CONWEAVE,
};

struct assertion;
struct doc;
struct stage;

struct scenario {
	const char *name;
	const char *description;
	u32 seed;
	u32 mtu;			/* RoCE payload: 256, 512, 1024, 2048 or 4096 */
	u8 tclass;			/* the class meant to be lossless, and the jobs' default */
	u64 timeout;			/* flows must have ended by then; 0: not given */
	u8 qp_timeout;			/* as in ibv_modify_qp(); 0: not given */
	enum routing routing;
	enum ns3_dialect dialect;

	u32 n_nodes, n_hosts, n_switches, n_ports, n_links;
	struct node *nodes;
	struct port *ports;
	u32 *hosts, *switches;		/* nodes, by their number */

	u32 n_jobs, n_flows, n_connections, n_gates;
	struct job *jobs;
	struct flow *flows;		/* job by job */
	u32 *gates;			/* how many flows must end to open each */

	u32 n_commands, n_changes, n_assertions, n_stages;
	struct node_command *commands;
	struct change *changes;		/* in order of time */
	struct assertion **assertions;
	struct stage *stages;

	GPtrArray *notes;		/* strings: what the input asks for and we cannot honour */
	bool has_imported_settings;	/* from an ns-3 or SONiC configuration */

	/* Private */
	struct doc *doc;
	GHashTable *node_by_name;
	GHashTable *port_by_name;
	GHashTable *shared;
	u64 work;
	GPtrArray *owned;
};

/* What a command line says about the scenario. Anything may be NULL. */
struct scenario_source {
	const char *scenario;		/* a built-in name, or a file of any format we read */
	char *topology, *flows, *config;
	char **sets;			/* KEY=VALUE */
	char **asserts;
	bool only_inspected;		/* nothing will run, so what would mislead is only noted */
};

/* GOptionEntry rows that fill a struct scenario_source. */
#define SCENARIO_OPTIONS(source)								\
	{ "topology", 0, 0, G_OPTION_ARG_FILENAME, &(source)->topology,				\
	  "Take the topology from an ns-3, containerlab or DOT file", "FILE" },			\
	{ "flows", 0, 0, G_OPTION_ARG_FILENAME, &(source)->flows,				\
	  "Take the traffic from an ns-3 flow file or size distribution", "FILE" },		\
	{ "config", 0, 0, G_OPTION_ARG_FILENAME, &(source)->config,				\
	  "Take settings from an ns-3 or SONiC configuration", "FILE" },			\
	{ "set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(source)->sets,				\
	  "Change a key of the scenario, such as pfc=off or topology.rate=100G", "KEY=VALUE" }

/* Take the one operand that is left after the options, if there is one. */
bool scenario_source_operand(struct scenario_source *source, int argc, char **argv, GError **error);
void scenario_source_clear(struct scenario_source *source);

/* Prints the scenario's notes on standard error. */
struct scenario *scenario_load(const struct scenario_source *source, GError **error);
void scenario_free(struct scenario *scenario);
DEFINE_AUTO_FREE(scenario)

/* YAML that needs no other file, and loads to the same scenario. */
char *scenario_to_yaml(const struct scenario *scenario);

/* By name or id, or NO_INDEX. */
u32 scenario_find_node(const struct scenario *scenario, const char *name);
u32 scenario_find_port(const struct scenario *scenario, u32 node, const char *name);

/* The node in "node" or "node:port", or NO_INDEX. @port gets the rest, or NULL. */
u32 split_endpoint(const struct scenario *scenario, const char *text, const char **port);

static inline const struct port *host_port(const struct scenario *scenario, u32 node)
{
	return &scenario->ports[scenario->nodes[node].ports[0]];
}

/* The values in force on a port. */
void port_settings_resolve(struct lossless_settings *force, const struct port_settings *settings);

/* What all of a node's ports ask of its pool. */
struct lossless_demand switch_demand(const struct scenario *scenario, u32 node);

/* What was given for one of a NIC's settings, or NULL. */
const char *nic_settings_get(const struct nic_settings *nic, const char *name);

/* The file's own words. */
extern const char *const pattern_names[];
extern const char *const operation_names[];

/* One line of ns-3's completion-time file, in the dialect of the flows that were read. */
void ns3_write_fct(FILE *out, const struct scenario *scenario, u32 index, u64 start, u64 fct,
		   u64 ideal);

#endif
