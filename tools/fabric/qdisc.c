// SPDX-License-Identifier: GPL-2.0

#include <errno.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "cli/cli.h"
#include "qdisc.h"

struct nlmsghdr *qdisc_request(u16 type, u16 flags, u32 port)
{
	struct nlmsghdr *request = netlink_request(type, flags);
	struct tcmsg *message = mnl_nlmsg_put_extra_header(request, sizeof(*message));

	message->tcm_ifindex = port_ifindex(port);
	message->tcm_parent = TC_H_ROOT;
	mnl_attr_put_strz(request, TCA_KIND, "lossless");
	return request;
}

static void put_given(struct nlmsghdr *request, const u64 *values, u16 first, u16 last)
{
	for (u16 type = first; type <= last; type++)
		if (values[type] != TC_LOSSLESS_AUTO)
			mnl_attr_put_u64(request, type, values[type]);
}

static void put_settings(struct nlmsghdr *request, const struct lossless_settings *given, u32 seed)
{
	struct nlattr *nest = mnl_attr_nest_start(request, TCA_LOSSLESS_PORT);

	put_given(request, given->attr, TCA_LOSSLESS_PORT_UNSPEC + 1, TCA_LOSSLESS_PORT_MAX);
	if (given->seed == TC_LOSSLESS_AUTO)
		mnl_attr_put_u32(request, TCA_LOSSLESS_PORT_SEED, seed);
	mnl_attr_nest_end(request, nest);

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		nest = mnl_attr_nest_start(request, TCA_LOSSLESS_PRIO);
		mnl_attr_put_u32(request, TCA_LOSSLESS_PRIO_INDEX, prio);
		put_given(request, given->prio[prio].attr, TCA_LOSSLESS_PRIO_INDEX + 1,
			  TCA_LOSSLESS_PRIO_MAX);
		mnl_attr_nest_end(request, nest);
	}
	mnl_attr_put(request, TCA_LOSSLESS_DSCP_MAP, sizeof(given->dscp_prio), given->dscp_prio);
}

static void keep_warning(struct fabric *fabric, u32 index, const char *warning)
{
	const struct port *port = &fabric->scenario->ports[index];

	if (warning && g_hash_table_add(fabric->warned, g_strdup(warning)))
		g_ptr_array_add(fabric->warnings,
				g_strdup_printf("%s %s: %s", fabric->scenario->nodes[port->node].name,
						port->name, warning));
}

/* Settings that the qdisc refuses are the user's to mend; a missing qdisc is the machine's. */
static bool send_options(struct fabric *fabric, u32 port, struct nlmsghdr *request, GError **error)
{
	g_autoptr(GError) refusal = NULL;

	if (netlink_talk(port_rtnl(fabric, port), request, NULL, NULL, &refusal)) {
		keep_warning(fabric, port, netlink_warning());
		return true;
	}
	if (refusal->code == ENOENT)
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN,
			    "this kernel has no lossless qdisc: install the sch_lossless module");
	else
		g_set_error_literal(error, ROCELAB_ERROR,
				    refusal->code == ENOMEM ? EXIT_CANNOT_RUN : EXIT_BAD_INPUT,
				    refusal->message);
	return false;
}

bool qdisc_set(struct fabric *fabric, u32 port, const struct lossless_settings *given,
	       GError **error)
{
	struct nlmsghdr *request = qdisc_request(RTM_NEWQDISC, NLM_F_CREATE | NLM_F_REPLACE, port);
	struct nlattr *options = mnl_attr_nest_start(request, TCA_OPTIONS);

	mnl_attr_put(request, TCA_LOSSLESS_DEFAULTS, 0, "");
	put_settings(request, given, fabric_seed(fabric, port));
	mnl_attr_nest_end(request, options);
	return send_options(fabric, port, request, error);
}

bool qdisc_set_pool(struct fabric *fabric, u32 node, u64 pool, u64 shared_headroom, GError **error)
{
	u32 port = fabric->scenario->nodes[node].ports[0];
	struct nlmsghdr *request = qdisc_request(RTM_NEWQDISC, 0, port);
	struct nlattr *options = mnl_attr_nest_start(request, TCA_OPTIONS);

	mnl_attr_put_u64(request, TCA_LOSSLESS_POOL, pool);
	mnl_attr_put_u64(request, TCA_LOSSLESS_SHARED_HEADROOM, shared_headroom);
	mnl_attr_nest_end(request, options);
	return send_options(fabric, port, request, error);
}

bool qdisc_clear_peaks(struct fabric *fabric, u32 port, GError **error)
{
	struct nlmsghdr *request = qdisc_request(RTM_NEWQDISC, 0, port);
	struct nlattr *options = mnl_attr_nest_start(request, TCA_OPTIONS);

	mnl_attr_put(request, TCA_LOSSLESS_CLEAR_PEAKS, 0, "");
	mnl_attr_nest_end(request, options);
	return send_options(fabric, port, request, error);
}

void qdisc_remove(struct fabric *fabric, u32 port)
{
	netlink_talk(port_rtnl(fabric, port), qdisc_request(RTM_DELQDISC, 0, port), NULL, NULL,
		     NULL);
}
