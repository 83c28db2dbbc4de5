// SPDX-License-Identifier: GPL-2.0
/* Completion times, as the ns-3 RDMA simulators write them. */

#include "build.h"

#define FIRST_SOURCE_PORT	10000
#define USUAL_PORT		100

/* Imported hosts are named after their ns-3 id. */
static u32 ns3_id(const struct scenario *scenario, u32 node)
{
	const char *name = scenario->nodes[node].name;
	guint64 id;

	if (name[0] == 'h' && g_ascii_string_to_unsigned(name + 1, 10, 0, G_MAXUINT16, &id, NULL))
		return id;
	return node;
}

static u32 ns3_address(u32 id)
{
	return 0x0b000001 + (id << 8);
}

/* ns-3 numbers the flows between two hosts from 10000. */
void fct_number_flows(struct scenario *scenario)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);

	for (u32 i = 0; i < scenario->n_flows; i++) {
		struct flow *flow = &scenario->flows[i];
		void *pair = GUINT_TO_POINTER(flow->src * scenario->n_nodes + flow->dst);

		flow->ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(counts, pair));
		g_hash_table_insert(counts, pair, GUINT_TO_POINTER(flow->ordinal + 1));
	}
}

void ns3_write_fct(FILE *out, const struct scenario *scenario, u32 index, u64 start, u64 fct,
		   u64 ideal)
{
	const struct flow *flow = &scenario->flows[index];
	u32 src = ns3_id(scenario, flow->src), dst = ns3_id(scenario, flow->dst);

	if (scenario->dialect == NS3_CONWEAVE)
		fprintf(out, "%u %u", src, dst);
	else
		fprintf(out, "%08x %08x", ns3_address(src), ns3_address(dst));
	fprintf(out, " %u %u %llu %llu %llu %llu\n", (u16)(FIRST_SOURCE_PORT + flow->ordinal),
		flow->label ?: USUAL_PORT, flow->bytes, start, fct, ideal);
}
