// SPDX-License-Identifier: GPL-2.0
/* Which ports are confined, and how many there may be. confine.h says why. */

#include <linux/module.h>
#include <linux/user_namespace.h>

#include "confine.h"

static unsigned int unprivileged_ports = 64;
module_param(unprivileged_ports, uint, 0644);
MODULE_PARM_DESC(unprivileged_ports, "Ports that all user namespaces together may have");

static unsigned int confined_ports;	/* under RTNL */

int lossless_confine(struct lossless_port *port, struct netlink_ext_ack *extack)
{
	unsigned int most = READ_ONCE(unprivileged_ports);

	if (dev_net(lossless_dev(port))->user_ns == &init_user_ns)
		return 0;
	if (confined_ports >= most) {
		NL_SET_ERR_MSG_FMT(extack, "User namespaces have all %u unprivileged_ports", most);
		return -EDQUOT;
	}
	confined_ports++;
	port->confined = true;
	return 0;
}

void lossless_unconfine(struct lossless_port *port)
{
	WARN_ON_ONCE(port->held);
	confined_ports -= port->confined;
}
