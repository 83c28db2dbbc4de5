// SPDX-License-Identifier: GPL-2.0
/*
 * Does what a routing protocol would when a watchdog shuts a port between two
 * switches: takes the link out of the routes, at once. That puts its load on the
 * others, which is how one shut port leads to the next.
 */

#include <linux/rtnetlink.h>

#include "experiment.h"

struct listener {
	struct shut_ports *owner;
	u32 node;
	struct mnl_socket *socket;
};

struct shut_ports {
	struct experiment *experiment;
	struct snapshot *snapshot;
	GHashTable *listeners;		/* by node */
};

static bool joins_switches(const struct scenario *scenario, u32 port)
{
	return scenario->nodes[scenario->ports[port].node].is_switch &&
	       scenario->nodes[scenario->ports[port_peer(port)].node].is_switch;
}

/* True if any of the node's links is no longer as the routes have it. */
static bool note_shut_links(struct shut_ports *owner, const struct node *node)
{
	const struct port_state *ports = owner->snapshot->ports;
	struct fabric *fabric = owner->experiment->fabric;
	bool changed = false;

	for (u32 i = 0; i < node->n_ports; i++) {
		u32 port = node->ports[i];
		bool shut = joins_switches(fabric->scenario, port) &&
			    (ports[port].stats[TCA_LOSSLESS_STATS_DISABLED] ||
			     ports[port_peer(port)].stats[TCA_LOSSLESS_STATS_DISABLED]);

		changed |= fabric->link_shut[port_link(port)] != shut;
		fabric->link_shut[port_link(port)] = shut;
	}
	return changed;
}

/* A notice only prompts a look at the ports, so it does not matter if some were lost. */
static void on_notice(void *data)
{
	struct listener *listener = data;
	struct experiment *experiment = listener->owner->experiment;
	GError *error = NULL;

	recv(mnl_socket_get_fd(listener->socket), NULL, 0, MSG_DONTWAIT);
	if (!snapshot_read_node(listener->owner->snapshot, experiment->fabric, listener->node,
				SNAPSHOT_QDISCS, &error) ||
	    (note_shut_links(listener->owner, &experiment->scenario->nodes[listener->node]) &&
	     !fabric_reroute(experiment->fabric, &error)))
		loop_fail(experiment->loop, error);
}

static void listener_free(void *data)
{
	struct listener *listener = data;

	g_clear_pointer(&listener->socket, mnl_socket_close);
	g_free(listener);
}

static bool listen_to(struct shut_ports *owner, u32 node, GError **error)
{
	const struct fabric *fabric = owner->experiment->fabric;
	struct listener *listener = g_new0(struct listener, 1);

	*listener = (struct listener){ .owner = owner, .node = node };
	g_hash_table_insert(owner->listeners, GUINT_TO_POINTER(node), listener);
	if (!fabric_enter(fabric, node, error))
		return false;
	listener->socket = netlink_open(NETLINK_ROUTE, error);
	fabric_leave(fabric);
	if (!listener->socket)
		return false;
	if (mnl_socket_bind(listener->socket, RTMGRP_TC, MNL_SOCKET_AUTOPID))
		return system_fail(error, "cannot listen for the watchdog's events");
	loop_watch(owner->experiment->loop, mnl_socket_get_fd(listener->socket), on_notice, listener);
	return true;
}

static bool consider(struct shut_ports *owner, u32 port, const struct port_settings *settings,
		     GError **error)
{
	const struct fabric *fabric = owner->experiment->fabric;
	u32 node = fabric->scenario->ports[port].node;

	return settings->given->wd_action != TC_LOSSLESS_WD_DISABLE ||
	       !joins_switches(fabric->scenario, port) ||
	       g_hash_table_contains(owner->listeners, GUINT_TO_POINTER(node)) ||
	       listen_to(owner, node, error) || fabric_node_failed(fabric, node, error);
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	struct shut_ports *owner = state;

	owner->experiment = experiment;
	owner->snapshot = snapshot_new(scenario);
	owner->listeners = g_hash_table_new_full(NULL, NULL, NULL, listener_free);
	for (u32 port = 0; port < scenario->n_ports; port++)
		if (!consider(owner, port, &scenario->ports[port].settings, error))
			return false;
	for (u32 i = 0; i < scenario->n_changes; i++) {
		const struct change *change = &scenario->changes[i];

		for (u32 j = 0; j < change->n_ports; j++)
			if (!consider(owner, change->ports[j].port, &change->ports[j].after, error))
				return false;
	}
	return true;
}

static void clear(void *state)
{
	struct shut_ports *owner = state;

	g_clear_pointer(&owner->listeners, g_hash_table_unref);
	g_clear_pointer(&owner->snapshot, snapshot_free);
}

const struct experiment_part shut_ports_part = {
	.size = sizeof(struct shut_ports),
	.start = start,
	.clear = clear,
};
