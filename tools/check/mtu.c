// SPDX-License-Identifier: GPL-2.0
/* Whether every link carries the packets that the hosts send. */

#include "checker.h"

/* IPv4, UDP, BTH, RETH, immediate data and ICRC. */
#define ROCE_HEADERS	(20 + 8 + 12 + 16 + 4 + 4)
/* What Linux takes off a device's MTU before it picks the RoCE MTU: see iboe_get_mtu(). */
#define NIC_HEADERS	96
#define MIN_PAYLOAD	256
#define MAX_PAYLOAD	4096

static u32 payload_of(u32 mtu)
{
	u32 payload = MAX_PAYLOAD;

	while (payload > MIN_PAYLOAD && payload + NIC_HEADERS > mtu)
		payload /= 2;
	return payload;
}

static void set_mtu(struct checker *c, struct finding *finding, u32 index, u32 mtu)
{
	const struct port *port = &c->scenario->ports[index];

	if (port->settings.mtu < mtu)
		finding_fix_on(c->findings, finding, port->node, "ip link set dev %s mtu %u",
			       port->ifname, mtu);
}

void check_mtus(struct checker *c)
{
	const struct scenario *s = c->scenario;
	u32 largest = 0, payload, wanted;

	for (u32 i = 0; i < s->n_hosts; i++)
		largest = MAX(largest, host_port(s, s->hosts[i])->settings.mtu);
	payload = MAX(s->mtu, payload_of(largest));
	wanted = MAX(largest, payload + NIC_HEADERS);

	for_each_roce_port(port, c) {
		u32 mtu = s->ports[port].settings.mtu, far = s->ports[port_peer(port)].settings.mtu;
		u32 needed = payload + (is_switch_port(c, port) ? ROCE_HEADERS : NIC_HEADERS);
		struct finding *finding;

		if (mtu < needed) {
			finding = report(c, KIND_MTU_MISMATCH, port,
					 "The MTU is %u, on the link to %s:%s. Hosts have up to "
					 "%u, and a RoCE payload of %u bytes needs %u.",
					 mtu, PLACE(s, port_peer(port)), largest, payload, needed);
			finding->weight = 1;
			set_mtu(c, finding, port, MAX(wanted, far));
		} else if (mtu < far) {
			set_mtu(c,
				report(c, KIND_MTU_MISMATCH, port,
				       "The MTU is %u, but %u at the other end, %s:%s.", mtu, far,
				       PLACE(s, port_peer(port))),
				port, far);
		}
	}
}
