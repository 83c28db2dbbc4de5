/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A scenario's fabric in the running kernel: a network namespace for each node,
 * a veth pair for each link, a lossless qdisc on each port and an rxe device on
 * each host. Only this process holds the namespaces, so they go when it does,
 * unless they are published.
 */
#ifndef ROCELAB_FABRIC_H
#define ROCELAB_FABRIC_H

#include "netlink.h"
#include "scenario/routes.h"
#include "scenario/scenario.h"

struct fabric_node {
	int netns;
	struct mnl_socket *rtnl;	/* both sockets belong to the node's namespace */
	struct mnl_socket *rdma;
	u32 nic;			/* the RDMA device's index, or NO_INDEX */
	bool class_forced;		/* by fabric_force_class() */
};

struct fabric {
	const struct scenario *scenario;
	struct fabric_node *nodes;
	int home;			/* the namespace that the process came from */
	bool *link_down;
	bool *link_shut;		/* by a watchdog: it has carrier, but routes avoid it */
	struct routes *routes;		/* as installed; NULL in a fabric that was attached to */
	GPtrArray *warnings;		/* strings: what the kernel thinks unwise, once each */
	GHashTable *warned;
	bool stopped;
};

/* The same in every namespace, so that no device has to be looked up. */
#define FIRST_IFINDEX 1000

static inline int port_ifindex(u32 port)
{
	return FIRST_IFINDEX + (int)port;
}

/* A fabric that has nothing in the kernel yet. */
struct fabric *fabric_new(const struct scenario *scenario, GError **error);

/* Whatever fails, nothing is left behind. */
struct fabric *fabric_build(const struct scenario *scenario, GError **error);

/* Lets go of the fabric. One that was not published is then removed by the kernel. */
void fabric_free(struct fabric *fabric);
DEFINE_AUTO_FREE(fabric)

/* Removes the qdiscs, and with them every frame in the fabric. */
void fabric_stop(struct fabric *fabric);

/* Ends the programs on the fabric's nodes, and removes every device that it can. */
bool fabric_destroy(struct fabric *fabric, GError **error);

/* The same after the failure in @error, to which it adds any of its own. */
void fabric_abandon(struct fabric *fabric, GError **error);

#define STATE_DIRECTORY	"/run/rocelab"
#define FAULTS_FILE	STATE_DIRECTORY "/faults"

/* Names the namespaces and stores the scenario, so that the fabric outlives the process. */
bool fabric_publish(struct fabric *fabric, GError **error);
void fabric_unpublish(const struct scenario *published);
bool fabric_is_published(void);
struct scenario *fabric_published_scenario(GError **error);
struct fabric *fabric_attach(const struct scenario *published, GError **error);
bool fabric_attach_node(struct fabric *fabric, u32 node, GError **error);

/* Sockets and devices that are opened between these two belong to @node. */
bool fabric_enter(const struct fabric *fabric, u32 node, GError **error);
void fabric_leave(const struct fabric *fabric);

/* A fabric raises the limit. Some programs close every descriptor below it. Sets errno. */
bool fabric_restore_file_limit(void);

/* Moves the process to @node for good, with the node's /sys and the hosts' names. Sets errno. */
bool fabric_move_in(const struct fabric *fabric, u32 node);
/* Lets a rocelab that was started on a node see every RDMA device again. */
bool fabric_uncover_nics(void);

/* Gives the class that is meant to be lossless to every queue pair of a host. */
bool fabric_force_class(struct fabric *fabric, u32 node, GError **error);

/* Ports, NICs and links take their new settings, and routes follow the links. */
bool fabric_apply(struct fabric *fabric, const struct change *change, GError **error);

/* Makes the switches' routes follow link_down[] and link_shut[]. */
bool fabric_reroute(struct fabric *fabric, GError **error);

/* Puts "NODE: " or "NODE PORT: " before an error. Always false. */
bool fabric_node_failed(const struct fabric *fabric, u32 node, GError **error);
bool fabric_port_failed(const struct fabric *fabric, u32 port, GError **error);

/* The end of @link that is taken down to cut it: a host's own would fail its queue pairs. */
u32 fabric_cut_end(const struct fabric *fabric, u32 link);

/* The socket of the node that has @port. */
static inline struct mnl_socket *port_rtnl(const struct fabric *fabric, u32 port)
{
	return fabric->nodes[fabric->scenario->ports[port].node].rtnl;
}

/* A number that follows from the scenario's seed, differs for each @index, and is never 0. */
u32 fabric_seed(const struct fabric *fabric, u32 index);

#endif
