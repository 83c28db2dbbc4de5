// SPDX-License-Identifier: GPL-2.0

#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "qdisc.h"
#include "snapshot.h"

struct snapshot *snapshot_new(const struct scenario *scenario)
{
	struct snapshot *snapshot = g_new(struct snapshot, 1);

	snapshot->scenario = scenario;
	snapshot->ports = g_new0(struct port_state, scenario->n_ports);
	snapshot->nics = g_new(struct nic_state, scenario->n_hosts);
	for (u32 host = 0; host < scenario->n_hosts; host++)
		snapshot->nics[host] = (struct nic_state){
			.counters = g_array_new(FALSE, FALSE, sizeof(struct nic_counter)),
			.settings = g_array_new(FALSE, FALSE, sizeof(struct nic_setting)),
			.gid_index = NO_INDEX,
		};
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	for (u32 host = 0; host < snapshot->scenario->n_hosts; host++) {
		g_array_unref(snapshot->nics[host].counters);
		g_array_unref(snapshot->nics[host].settings);
	}
	g_free(snapshot->nics);
	g_free(snapshot->ports);
	g_free(snapshot);
}

/* NULL for a device that is not one of ours. */
static struct port_state *port_by_ifindex(struct snapshot *snapshot, int ifindex)
{
	u32 port = ifindex - FIRST_IFINDEX;

	return port < snapshot->scenario->n_ports ? &snapshot->ports[port] : NULL;
}

static void take_numbers(const struct nlattr *nest, u64 *values, u16 max, u64 absent)
{
	const struct nlattr *attr;

	for (u16 type = 0; type <= max; type++)
		values[type] = absent;
	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) <= max)
			values[mnl_attr_get_type(attr)] = netlink_uint(attr);
}

static void take_prio_settings(const struct nlattr *nest, struct lossless_settings *settings)
{
	struct lossless_prio_settings prio;

	take_numbers(nest, prio.attr, TCA_LOSSLESS_PRIO_MAX, TC_LOSSLESS_AUTO);
	if (prio.index < TC_LOSSLESS_PRIOS)
		settings->prio[prio.index] = prio;
}

static void take_options(const struct nlattr *options, struct port_state *port)
{
	const struct nlattr *attr;

	port->pool = TC_LOSSLESS_AUTO;
	port->shared_headroom = 0;
	mnl_attr_for_each_nested(attr, options) {
		switch (mnl_attr_get_type(attr)) {
		case TCA_LOSSLESS_PORT:
			take_numbers(attr, port->settings.attr, TCA_LOSSLESS_PORT_MAX,
				     TC_LOSSLESS_AUTO);
			break;
		case TCA_LOSSLESS_PRIO:
			take_prio_settings(attr, &port->settings);
			break;
		case TCA_LOSSLESS_DSCP_MAP:
			for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
				port->settings.dscp_prio[dscp] =
					((const u8 *)mnl_attr_get_payload(attr))[dscp];
			break;
		case TCA_LOSSLESS_POOL:
			port->pool = netlink_uint(attr);
			break;
		case TCA_LOSSLESS_SHARED_HEADROOM:
			port->shared_headroom = netlink_uint(attr);
			break;
		default:
			break;
		}
	}
}

static void take_stats(const struct nlattr *stats, struct port_state *port)
{
	const struct nlattr *attr;
	u32 prio = 0;

	take_numbers(stats, port->stats, TCA_LOSSLESS_STATS_MAX, 0);
	mnl_attr_for_each_nested(attr, stats)
		if (mnl_attr_get_type(attr) == TCA_LOSSLESS_STATS_PRIO && prio < TC_LOSSLESS_PRIOS)
			take_numbers(attr, port->counters[prio++], TCA_LOSSLESS_COUNTER_MAX, 0);
}

static int on_qdisc(const struct nlmsghdr *message, void *snapshot)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	struct port_state *port = port_by_ifindex(snapshot, header->tcm_ifindex);
	const struct nlattr *attrs[TCA_MAX + 1], *stats[TCA_STATS_MAX + 1];

	if (!port || header->tcm_parent != TC_H_ROOT)
		return MNL_CB_OK;
	netlink_parse(message, sizeof(*header), attrs, TCA_MAX);
	port->lossless = !strcmp(mnl_attr_get_str(attrs[TCA_KIND]), "lossless");
	if (!port->lossless)
		return MNL_CB_OK;

	take_options(attrs[TCA_OPTIONS], port);
	netlink_parse_nest(attrs[TCA_STATS2], stats, TCA_STATS_MAX);
	take_stats(stats[TCA_STATS_APP], port);
	return MNL_CB_OK;
}

static int on_device(const struct nlmsghdr *message, void *snapshot)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct port_state *port = port_by_ifindex(snapshot, header->ifi_index);
	const struct nlattr *attrs[IFLA_CARRIER_UP_COUNT + 1];
	const struct rtnl_link_stats *stats;

	if (!port)
		return MNL_CB_OK;
	netlink_parse(message, sizeof(*header), attrs, IFLA_CARRIER_UP_COUNT);
	stats = mnl_attr_get_payload(attrs[IFLA_STATS]);
	port->up = header->ifi_flags & IFF_LOWER_UP;
	port->mtu = mnl_attr_get_u32(attrs[IFLA_MTU]);
	port->carrier_ups = mnl_attr_get_u32(attrs[IFLA_CARRIER_UP_COUNT]);
	/* A frame that veth cannot deliver counts at both ends, so one direction is enough. */
	port->device_drops = stats->tx_dropped;
	return MNL_CB_OK;
}

static bool dump(struct snapshot *snapshot, struct mnl_socket *rtnl, u16 type, size_t header,
		 mnl_cb_t reply, GError **error)
{
	struct nlmsghdr *request = netlink_request(type, NLM_F_DUMP);

	mnl_nlmsg_put_extra_header(request, header);
	return netlink_talk(rtnl, request, reply, snapshot, error);
}

static bool read_nic(struct nic_state *nic, const struct fabric *fabric, u32 node,
		     enum snapshot_parts parts, GError **error)
{
	if (parts & SNAPSHOT_NICS &&
	    !nic_read_counters(fabric, node, g_array_set_size(nic->counters, 0), error))
		return false;
	return !(parts & SNAPSHOT_SETTINGS) ||
	       (nic_read_settings(fabric, node, g_array_set_size(nic->settings, 0), error) &&
		nic_gid_index(fabric, node, &nic->gid_index, error));
}

bool snapshot_read_node(struct snapshot *snapshot, const struct fabric *fabric, u32 node,
			enum snapshot_parts parts, GError **error)
{
	const struct fabric_node *live = &fabric->nodes[node];

	if (parts & SNAPSHOT_QDISCS &&
	    !dump(snapshot, live->rtnl, RTM_GETQDISC, sizeof(struct tcmsg), on_qdisc, error))
		return fabric_node_failed(fabric, node, error);
	if (parts & SNAPSHOT_DEVICES &&
	    !dump(snapshot, live->rtnl, RTM_GETLINK, sizeof(struct ifinfomsg), on_device, error))
		return fabric_node_failed(fabric, node, error);
	if (live->nic != NO_INDEX &&
	    !read_nic(&snapshot->nics[fabric->scenario->nodes[node].number], fabric, node, parts,
		      error))
		return fabric_node_failed(fabric, node, error);
	return true;
}

bool snapshot_read(struct snapshot *snapshot, const struct fabric *fabric,
		   enum snapshot_parts parts, GError **error)
{
	for (u32 node = 0; node < fabric->scenario->n_nodes; node++)
		if (!snapshot_read_node(snapshot, fabric, node, parts, error))
			return false;
	return true;
}

bool snapshot_read_port(struct snapshot *snapshot, const struct fabric *fabric, u32 port,
			GError **error)
{
	return netlink_talk(port_rtnl(fabric, port), qdisc_request(RTM_GETQDISC, NLM_F_ECHO, port),
			    on_qdisc, snapshot, error) ||
	       fabric_port_failed(fabric, port, error);
}

u64 port_total(const struct port_state *port, int counter)
{
	u64 total = 0;

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		total += port->counters[prio][counter];
	return total;
}

/* A headroom drop is also among the drops of the egress that the frame was bound for. */
u64 port_drops(const struct port_state *port, u32 prio)
{
	return port->counters[prio][TCA_LOSSLESS_COUNTER_DROPS] +
	       port->counters[prio][TCA_LOSSLESS_COUNTER_RX_DROPS];
}

u64 nic_counter(const struct nic_state *nic, const char *name)
{
	for (guint i = 0; i < nic->counters->len; i++) {
		const struct nic_counter *counter =
			&g_array_index(nic->counters, struct nic_counter, i);

		if (!strcmp(counter->name, name))
			return counter->value;
	}
	return 0;
}
