// SPDX-License-Identifier: GPL-2.0

#include <linux/time64.h>
#include <math.h>

#include "arith.h"
#include "path.h"

#define UDP_HEADERS	(ETH_HLEN + 20 + 8)
#define BTH_AND_ICRC	(12 + 4)
#define RETH		16
#define AETH		4

struct routes *path_routes(const struct scenario *scenario)
{
	g_autofree bool *none_down = g_new0(bool, scenario->n_links);

	return routes_compute(scenario, none_down);
}

static u64 pause_threshold(const struct scenario *scenario, u32 ingress)
{
	const struct node *node = &scenario->nodes[scenario->ports[ingress].node];
	const struct lossless_prio_settings *prio;
	struct lossless_settings force;

	port_settings_resolve(&force, &scenario->ports[ingress].settings);
	prio = &force.prio[force.dscp_prio[scenario->tclass >> 2]];
	if (!node->is_switch || !prio->pfc)
		return 0;
	if (prio->alpha && node->settings.pool != TC_LOSSLESS_AUTO)
		return MIN(prio->xoff, mul_u64_u64_div_u64(node->settings.pool, prio->alpha,
							   prio->alpha + TC_LOSSLESS_ONE));
	return prio->xoff == LOSSLESS_UNLIMITED ? 0 : prio->xoff;
}

/* The NIC's own default is too small to fill deep buffers, however much is posted. */
static u64 given_window(const struct scenario *scenario, u32 host)
{
	return g_ascii_strtoull(nic_settings_get(scenario->nodes[host].settings.nic, "tx_window") ?: "",
				NULL, 10);
}

struct path path_find(const struct routes *routes, const struct scenario *scenario, u32 src,
		      u32 dst)
{
	g_autoptr(GArray) ports = g_array_new(FALSE, FALSE, sizeof(u32));
	struct path path = { .rate = U64_MAX };

	if (!routes_path(routes, scenario, src, dst, ports))
		return path;

	path.hops = ports->len;
	for (guint i = 0; i < ports->len; i++) {
		u32 out = g_array_index(ports, u32, i);
		const u32 ends[] = { out, port_peer(out) };

		path.rate = MIN(path.rate, scenario->ports[out].settings.given->rate);
		path.depth += pause_threshold(scenario, port_peer(out)) * 5 / 4;
		for (int way = 0; way < 2; way++) {
			struct lossless_settings force;

			port_settings_resolve(&force, &scenario->ports[ends[way]].settings);
			path.delay[way] += force.delay;
			path.ns_per_byte[way] += (double)NSEC_PER_SEC / (double)force.rate;
		}
	}
	path.depth = MIN(path.depth, given_window(scenario, src));
	return path;
}

u64 udp_wire_bytes(u64 payload)
{
	return lossless_wire_len(UDP_HEADERS + payload);
}

static u64 packet_wire_bytes(enum operation op, u64 payload, bool first, bool last)
{
	u64 headers = BTH_AND_ICRC;

	if (op == OP_UDP)
		return udp_wire_bytes(payload);
	if (op == OP_WRITE && first)
		headers += RETH;
	if (op == OP_READ && (first || last))
		headers += AETH;
	return udp_wire_bytes(headers + (payload + 3) / 4 * 4);
}

static double crossing_ns(const struct path *path, int way, u64 wire_bytes)
{
	return (double)path->delay[way] + (double)wire_bytes * path->ns_per_byte[way];
}

/* The first packet is stored and forwarded at every hop, and the rest follow it closely. */
u64 path_ideal_ns(const struct path *path, enum operation op, u64 bytes, u32 mtu)
{
	u64 packets = MAX((bytes + mtu - 1) / mtu, 1);
	u64 rest = 0;
	double ns;

	if (packets > 1)
		rest = (packets - 2) * packet_wire_bytes(op, mtu, false, false) +
		       packet_wire_bytes(op, bytes - (packets - 1) * mtu, false, true);
	ns = crossing_ns(path, 0, packet_wire_bytes(op, MIN(bytes, mtu), true, packets == 1)) +
	     (double)rest * NSEC_PER_SEC / (double)path->rate;

	/* A READ's request or another's acknowledgment goes the other way. */
	if (op != OP_UDP)
		ns += crossing_ns(path, 1,
				  udp_wire_bytes(BTH_AND_ICRC + (op == OP_READ ? RETH : AETH)));
	return llround(ns);
}
