// SPDX-License-Identifier: GPL-2.0

#include <rdma/rdma_netlink.h>

#include "qps.h"

#define NLDEV_MAX (RDMA_NLDEV_ATTR_MAX - 1)

/* The driver's attributes come in pairs: a name, then its value. */
static void take_driver_values(const struct nlattr *nest, struct qp_state *qp)
{
	const struct nlattr *attr;
	const char *name = "";

	mnl_attr_for_each_nested(attr, nest) {
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DRIVER_STRING)
			name = mnl_attr_get_str(attr);
		else if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_PAD)
			continue;
		else if (!strcmp(name, "rate"))
			qp->rate = netlink_uint(attr);
		else if (!strcmp(name, "alpha"))
			qp->alpha = netlink_uint(attr);
	}
}

static int on_qps(const struct nlmsghdr *message, void *qps)
{
	const struct nlattr *attrs[NLDEV_MAX + 1], *entry;

	netlink_parse(message, 0, attrs, NLDEV_MAX);
	if (!attrs[RDMA_NLDEV_ATTR_RES_QP])
		return MNL_CB_OK;
	mnl_attr_for_each_nested(entry, attrs[RDMA_NLDEV_ATTR_RES_QP]) {
		const struct nlattr *fields[NLDEV_MAX + 1];
		struct qp_state qp = {};

		netlink_parse_nest(entry, fields, NLDEV_MAX);
		if (!fields[RDMA_NLDEV_ATTR_DRIVER] || !fields[RDMA_NLDEV_ATTR_RES_LQPN])
			continue;
		qp.qpn = mnl_attr_get_u32(fields[RDMA_NLDEV_ATTR_RES_LQPN]);
		take_driver_values(fields[RDMA_NLDEV_ATTR_DRIVER], &qp);
		g_array_append_val(qps, qp);
	}
	return MNL_CB_OK;
}

bool qps_read(const struct fabric *fabric, u32 node, GArray *qps, GError **error)
{
	u16 type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_QP_GET);
	struct nlmsghdr *request = netlink_request(type, NLM_F_DUMP);

	if (fabric->nodes[node].nic == NO_INDEX)
		return true;
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, fabric->nodes[node].nic);
	return netlink_talk(fabric->nodes[node].rdma, request, on_qps, qps, error) ||
	       fabric_node_failed(fabric, node, error);
}
