// SPDX-License-Identifier: GPL-2.0
/*
 * Addresses. The NICs on one switch share a block of 10.0.0.0/8, so that one
 * route reaches them all. Links that carry no NIC come from 100.64.0.0/10.
 */

#include "build.h"

#define TRANSIT_NETWORK	0x64400000U
#define MIN_BLOCK	256U

static bool is_nic(const struct scenario *s, u32 port)
{
	const struct node *node = &s->nodes[s->ports[port].node];

	return !node->is_switch && node->ports[0] == port;
}

/* 0 for a switch without NICs. The first pair is left out, to spare anyone a ".0". */
static u32 block_size(const struct scenario *s, const struct node *node)
{
	u32 nics = 0;

	for (u32 i = 0; i < node->n_ports; i++)
		nics += is_nic(s, port_peer(node->ports[i]));
	return nics ? MAX(MIN_BLOCK, 1U << g_bit_storage(2 * nics + 1)) : 0;
}

bool switch_prefix(const struct scenario *scenario, u32 node, u32 *prefix, u8 *length)
{
	const struct node *sw = &scenario->nodes[node];
	u32 size = block_size(scenario, sw), i = 0;

	if (!size)
		return false;
	while (!is_nic(scenario, port_peer(sw->ports[i])))
		i++;
	*prefix = scenario->ports[sw->ports[i]].address & ~(size - 1);
	*length = 33 - g_bit_storage(size);
	return true;
}

static void number_link(struct scenario *s, u32 port, u32 *next)
{
	s->ports[port].address = (*next)++;
	s->ports[port_peer(port)].address = (*next)++;
}

void addresses_assign(struct scenario *s)
{
	u32 block = HOST_NETWORK, transit = TRANSIT_NETWORK + 2;

	for (u32 n = 0; n < s->n_switches; n++) {
		const struct node *node = &s->nodes[s->switches[n]];
		u32 size = block_size(s, node), next;

		if (!size)
			continue;
		block = (block + size - 1) & ~(size - 1);
		next = block + 2;
		block += size;
		for (u32 i = 0; i < node->n_ports; i++)
			if (is_nic(s, port_peer(node->ports[i])))
				number_link(s, node->ports[i], &next);
	}

	block += 2;
	for (u32 i = 0; i < s->n_ports; i++) {
		struct port *port = &s->ports[i];
		u32 address;

		if (!port->address)
			number_link(s, i,
				    is_nic(s, i) || is_nic(s, port_peer(i)) ? &block : &transit);
		address = GUINT32_TO_BE(port->address);
		port->mac[0] = 0x02;
		memcpy(port->mac + 2, &address, sizeof(address));
	}
}
