// SPDX-License-Identifier: GPL-2.0
/*
 * A fabric as a shell script of ip, tc and rdma commands. Commands hold only
 * ids and device names, which are plain; the user's names go in comments.
 */

#include "import.h"
#include "scenario/keys.h"
#include "scenario/routes.h"

#define ADDRESS "%u.%u.%u.%u"
#define OCTETS(address) (address) >> 24, (address) >> 16 & 255, (address) >> 8 & 255, (address)&255

/* Source and destination addresses and ports, and the protocol. */
#define ECMP_FIELDS 0x37

static const char head[] =
	"#!/bin/sh\n"
	"# A lossless fabric, with a network namespace for each node. Run it as root, with\n"
	"# sch_lossless and rdma_rxe loaded. With \"down\", it removes the fabric.\n"
	"set -eu\n"
	"\n"
	"# put NODE FILE VALUE\n"
	"put() {\n"
	"\techo \"$3\" | ip netns exec \"$1\" tee \"$2\" > /dev/null\n"
	"}\n";

static char *mac_text(const u8 *mac)
{
	return g_strdup_printf("%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3],
			       mac[4], mac[5]);
}

static void write_down(GString *out, const struct scenario *s)
{
	g_string_append(out, "\nif [ \"${1-}\" = down ]; then\n\tset +e\n");
	for (u32 i = 0; i < s->n_hosts; i++)
		g_string_append_printf(out, "\tip netns exec %s rdma link delete rxe%u\n",
				       s->nodes[s->hosts[i]].id, i);
	for (u32 i = 0; i < s->n_nodes; i++)
		g_string_append_printf(out, "\tip netns delete %s\n", s->nodes[i].id);
	g_string_append(out, "\texit 0\nfi\n\n");
}

static void write_node(GString *out, const struct scenario *s, u32 index)
{
	const struct node *node = &s->nodes[index];
	const char *id = node->id;

	if (node->id != node->name)
		g_string_append_printf(out, "# %s is \"%s\"\n", id, node->name);
	g_string_append_printf(out, "ip netns add %s\nip -n %s link set lo up\n", id, id);
	g_string_append_printf(out, "put %s /proc/sys/net/ipv4/ip_forward %d\n", id,
			       node->is_switch);
	if (!node->is_switch)
		return;
	g_string_append_printf(out, "put %s /proc/sys/net/ipv4/fib_multipath_hash_policy 3\n", id);
	g_string_append_printf(out, "put %s /proc/sys/net/ipv4/fib_multipath_hash_fields %d\n", id,
			       ECMP_FIELDS);
	g_string_append_printf(out, "put %s /proc/sys/net/ipv4/fib_multipath_hash_seed %u\n", id,
			       (s->seed * s->n_nodes + index) % G_MAXINT + 1);
}

static void write_end(GString *out, const struct scenario *s, const struct port *port)
{
	g_autofree char *mac = mac_text(port->mac);

	g_string_append_printf(out,
			       " name %s netns %s address %s mtu %u numtxqueues 1 numrxqueues 1",
			       port->ifname, s->nodes[port->node].id, mac, port->settings.mtu);
}

static void write_port(GString *out, const struct scenario *s, u32 index)
{
	const struct port *port = &s->ports[index], *peer = &s->ports[port_peer(index)];
	const struct node *node = &s->nodes[port->node];
	g_autofree char *mac = mac_text(peer->mac);
	struct lossless_settings bare;

	g_string_append_printf(out, "tc -n %s qdisc add dev %s root lossless", node->id,
			       port->ifname);
	lossless_settings_init(&bare);
	append_tc_words(out, &bare, port->settings.given);
	if (node->settings.pool != TC_LOSSLESS_AUTO)
		g_string_append_printf(out, " pool %s", UNIT_TEXT(UNIT_SIZE, node->settings.pool));
	if (node->settings.shared_headroom)
		g_string_append_printf(out, " shared-headroom %s",
				       UNIT_TEXT(UNIT_SIZE, node->settings.shared_headroom));

	g_string_append_printf(out, "\nip -n %s address add " ADDRESS "/%d dev %s\n", node->id,
			       OCTETS(port->address), LINK_PREFIX_LEN, port->ifname);
	if (port->settings.down)
		return;
	g_string_append_printf(out, "ip -n %s link set dev %s up\n", node->id, port->ifname);
	g_string_append_printf(out,
			       "ip -n %s neighbour add " ADDRESS
			       " lladdr %s dev %s nud permanent\n",
			       node->id, OCTETS(peer->address), mac, port->ifname);
}

static void write_routes(GString *out, const struct scenario *s, const struct node *node,
			 const struct route_table *table)
{
	for (u32 n = 0; n < table->n_routes; n++) {
		const struct route *r = &table->routes[n];

		g_string_append_printf(out, "ip -n %s route add %s" ADDRESS "/%u", node->id,
				       r->n_hops ? "" : "throw ", OCTETS(r->prefix),
				       r->length);
		for (u32 i = 0; i < r->n_hops; i++)
			g_string_append_printf(out, "%s via " ADDRESS " dev %s",
					       r->n_hops > 1 ? " \\\n\tnexthop" : "",
					       OCTETS(s->ports[port_peer(r->hops[i])].address),
					       s->ports[r->hops[i]].ifname);
		g_string_append_c(out, '\n');
	}
}

static void write_nic(GString *out, const struct scenario *s, const struct node *host)
{
	const struct nic_settings *nic = host->settings.nic;
	g_autofree char *put = g_strdup_printf("put %s /sys/class/infiniband/rxe%u/cc", host->id,
					       host->number);

	g_string_append_printf(out, "ip netns exec %s rdma link add rxe%u type rxe netdev %s\n",
			       host->id, host->number, s->ports[host->ports[0]].ifname);
	if (!nic_settings_get(nic, "traffic_class"))
		g_string_append_printf(out, "%s/traffic_class %u\n", put, s->tclass);
	for (u32 i = 0; i < nic->n; i++)
		g_string_append_printf(out, "%s/%s %s\n", put, nic->setting[i].name,
				       nic->setting[i].value);
}

char *export_script(const struct scenario *s)
{
	AUTO_FREE(routes) routes = routes_compute(s, NULL);
	GString *out = g_string_new(head);

	write_down(out, s);
	for (u32 i = 0; i < s->n_nodes; i++)
		write_node(out, s, i);
	for (u32 port = 0; port < s->n_ports; port += 2) {
		g_string_append(out, "\nip link add");
		write_end(out, s, &s->ports[port]);
		g_string_append(out, " type veth \\\n\tpeer");
		write_end(out, s, &s->ports[port + 1]);
		g_string_append_c(out, '\n');
		write_port(out, s, port);
		write_port(out, s, port + 1);
	}
	g_string_append_c(out, '\n');
	for (u32 i = 0; i < s->n_nodes; i++)
		write_routes(out, s, &s->nodes[i], &routes->tables[i]);
	g_string_append_c(out, '\n');
	for (u32 i = 0; i < s->n_hosts; i++)
		write_nic(out, s, &s->nodes[s->hosts[i]]);
	return g_string_free(out, FALSE);
}
