// SPDX-License-Identifier: GPL-2.0

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>

#include "link.h"

#define LOOPBACK_IFINDEX 1

static struct ifinfomsg *put_ifinfo(struct nlmsghdr *request, int ifindex)
{
	struct ifinfomsg *info = mnl_nlmsg_put_extra_header(request, sizeof(*info));

	info->ifi_index = ifindex;
	return info;
}

static void put_link_end(struct nlmsghdr *request, const struct fabric *fabric, u32 index)
{
	const struct port *port = &fabric->scenario->ports[index];

	put_ifinfo(request, port_ifindex(index));
	mnl_attr_put_strz(request, IFLA_IFNAME, port->ifname);
	mnl_attr_put(request, IFLA_ADDRESS, sizeof(port->mac), port->mac);
	mnl_attr_put_u32(request, IFLA_MTU, port->settings.mtu);
	/* With more queues the kernel dequeues several frames at once. */
	mnl_attr_put_u32(request, IFLA_NUM_TX_QUEUES, 1);
	mnl_attr_put_u32(request, IFLA_NUM_RX_QUEUES, 1);
}

bool link_create(struct fabric *fabric, u32 port, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL);
	u32 far_node = fabric->scenario->ports[port_peer(port)].node;
	struct nlattr *info, *data, *peer;

	put_link_end(request, fabric, port);
	info = mnl_attr_nest_start(request, IFLA_LINKINFO);
	mnl_attr_put_strz(request, IFLA_INFO_KIND, "veth");
	data = mnl_attr_nest_start(request, IFLA_INFO_DATA);
	peer = mnl_attr_nest_start(request, VETH_INFO_PEER);
	put_link_end(request, fabric, port_peer(port));
	mnl_attr_put_u32(request, IFLA_NET_NS_FD, fabric->nodes[far_node].netns);
	mnl_attr_nest_end(request, peer);
	mnl_attr_nest_end(request, data);
	mnl_attr_nest_end(request, info);
	return netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, error);
}

bool link_set_mtu(struct fabric *fabric, u32 port, u32 mtu, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_SETLINK, 0);

	put_ifinfo(request, port_ifindex(port));
	mnl_attr_put_u32(request, IFLA_MTU, mtu);
	return netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, error);
}

/* A link-local address would send probes of its own across the fabric, at random times. */
static bool silence_ipv6(struct fabric *fabric, u32 port, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_SETLINK, 0);
	g_autoptr(GError) refusal = NULL;
	struct nlattr *families, *ipv6;

	put_ifinfo(request, port_ifindex(port));
	families = mnl_attr_nest_start(request, IFLA_AF_SPEC);
	ipv6 = mnl_attr_nest_start(request, AF_INET6);
	mnl_attr_put_u8(request, IFLA_INET6_ADDR_GEN_MODE, IN6_ADDR_GEN_MODE_NONE);
	mnl_attr_nest_end(request, ipv6);
	mnl_attr_nest_end(request, families);
	if (netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, &refusal) ||
	    refusal->code == EAFNOSUPPORT)
		return true;
	g_propagate_error(error, g_steal_pointer(&refusal));
	return false;
}

bool link_add_address(struct fabric *fabric, u32 port, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_NEWADDR, NLM_F_CREATE | NLM_F_EXCL);
	struct ifaddrmsg *address = mnl_nlmsg_put_extra_header(request, sizeof(*address));

	address->ifa_family = AF_INET;
	address->ifa_prefixlen = LINK_PREFIX_LEN;
	address->ifa_index = port_ifindex(port);
	mnl_attr_put_u32(request, IFA_LOCAL, htonl(fabric->scenario->ports[port].address));
	return netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, error) &&
	       silence_ipv6(fabric, port, error);
}

static bool set_up(struct mnl_socket *rtnl, int ifindex, bool up, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_SETLINK, 0);
	struct ifinfomsg *info = put_ifinfo(request, ifindex);

	info->ifi_change = IFF_UP;
	info->ifi_flags = up ? IFF_UP : 0;
	return netlink_talk(rtnl, request, NULL, NULL, error);
}

bool link_start_loopback(struct fabric *fabric, u32 node, GError **error)
{
	return set_up(fabric->nodes[node].rtnl, LOOPBACK_IFINDEX, true, error);
}

/* Frames that wait for ARP are dropped outside the qdisc, and all namespaces share one table. */
static bool add_neighbour(struct fabric *fabric, u32 port, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_NEWNEIGH, NLM_F_CREATE | NLM_F_REPLACE);
	struct ndmsg *neighbour = mnl_nlmsg_put_extra_header(request, sizeof(*neighbour));
	const struct port *peer = &fabric->scenario->ports[port_peer(port)];

	neighbour->ndm_family = AF_INET;
	neighbour->ndm_ifindex = port_ifindex(port);
	neighbour->ndm_state = NUD_PERMANENT;
	mnl_attr_put_u32(request, NDA_DST, htonl(peer->address));
	mnl_attr_put(request, NDA_LLADDR, sizeof(peer->mac), peer->mac);
	return netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, error);
}

bool link_start(struct fabric *fabric, u32 port, GError **error)
{
	return set_up(port_rtnl(fabric, port), port_ifindex(port), true, error) &&
	       add_neighbour(fabric, port, error);
}

bool link_stop(struct fabric *fabric, u32 port, GError **error)
{
	return set_up(port_rtnl(fabric, port), port_ifindex(port), false, error);
}

bool link_settle(struct fabric *fabric, u32 port, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_GETLINK, 0);

	put_ifinfo(request, port_ifindex(port));
	mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, error);
}

static struct rtmsg *put_prefix(struct nlmsghdr *request, const struct route *route)
{
	struct rtmsg *message = mnl_nlmsg_put_extra_header(request, sizeof(*message));

	message->rtm_family = AF_INET;
	message->rtm_dst_len = route->length;
	message->rtm_table = RT_TABLE_MAIN;
	message->rtm_protocol = RTPROT_STATIC;
	mnl_attr_put_u32(request, RTA_DST, htonl(route->prefix));
	return message;
}

static void put_hops(struct nlmsghdr *request, const struct scenario *scenario,
		     const struct route *route)
{
	struct nlattr *hops = mnl_attr_nest_start(request, RTA_MULTIPATH);

	for (u32 i = 0; i < route->n_hops; i++) {
		struct rtnexthop *hop = mnl_nlmsg_put_extra_header(request, sizeof(*hop));
		u32 gateway = scenario->ports[port_peer(route->hops[i])].address;

		hop->rtnh_len = RTNH_LENGTH(RTA_SPACE(sizeof(gateway)));
		hop->rtnh_ifindex = port_ifindex(route->hops[i]);
		mnl_attr_put_u32(request, RTA_GATEWAY, htonl(gateway));
	}
	mnl_attr_nest_end(request, hops);
}

static bool add_route(struct fabric *fabric, u32 node, const struct route *route, GError **error)
{
	struct nlmsghdr *request = netlink_request(RTM_NEWROUTE, NLM_F_CREATE | NLM_F_REPLACE);

	/* What "throw" drops is counted, as InNoRoutes. What "unreachable" drops is not. */
	put_prefix(request, route)->rtm_type = route->n_hops ? RTN_UNICAST : RTN_THROW;
	if (route->n_hops)
		put_hops(request, fabric->scenario, route);
	return netlink_talk(fabric->nodes[node].rtnl, request, NULL, NULL, error);
}

/* The kernel has removed it already if all its hops went down. */
static void remove_route(struct fabric *fabric, u32 node, const struct route *route)
{
	struct nlmsghdr *request = netlink_request(RTM_DELROUTE, 0);

	put_prefix(request, route);
	netlink_talk(fabric->nodes[node].rtnl, request, NULL, NULL, NULL);
}

static void *prefix_key(const struct route *route)
{
	return GSIZE_TO_POINTER((u64)route->length << 32 | route->prefix);
}

bool link_set_routes(struct fabric *fabric, u32 node, const struct route_table *table,
		     const struct route_table *old, GError **error)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);

	for (u32 i = 0; i < table->n_routes; i++) {
		if (!add_route(fabric, node, &table->routes[i], error))
			return false;
		g_hash_table_add(wanted, prefix_key(&table->routes[i]));
	}
	for (u32 i = 0; old && i < old->n_routes; i++)
		if (!g_hash_table_contains(wanted, prefix_key(&old->routes[i])))
			remove_route(fabric, node, &old->routes[i]);
	return true;
}
