// SPDX-License-Identifier: GPL-2.0
/* "rocelab stats": the counters of the fabric that is up. */

#include "cli/cli.h"
#include "engine.h"
#include "fabric/snapshot.h"
#include "live.h"
#include "text.h"

static const char *port_condition(const struct port_state *port, u32 prio)
{
	if (!port->lossless)
		return "  no qdisc";
	if (port->stats[TCA_LOSSLESS_STATS_DISABLED])
		return "  shut by the watchdog";
	if (!port->up)
		return "  down";
	return prio < TC_LOSSLESS_PRIOS && port->counters[prio][TCA_LOSSLESS_COUNTER_PAUSED] ?
	       "  paused" : "";
}

static bool has_been_used(const u64 *counters)
{
	return counters[TCA_LOSSLESS_COUNTER_PACKETS] || counters[TCA_LOSSLESS_COUNTER_RX_PACKETS] ||
	       counters[TCA_LOSSLESS_COUNTER_EGRESS_PEAK] || counters[TCA_LOSSLESS_COUNTER_DROPS] ||
	       counters[TCA_LOSSLESS_COUNTER_PAUSE_RX];
}

static void print_port(const struct snapshot *snapshot, u32 index)
{
	const struct port *port = &snapshot->scenario->ports[index];
	const char *node = snapshot->scenario->nodes[port->node].name;
	const struct port_state *state = &snapshot->ports[index];
	bool idle = true;

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++) {
		const u64 *counters = state->counters[prio];

		if (!has_been_used(counters))
			continue;
		idle = false;
		printf("%-8s %-8s %4u %10llu %7llu %8llu %8llu %9s %8llu %10s%s\n", node, port->name,
		       prio, counters[TCA_LOSSLESS_COUNTER_PACKETS], port_drops(state, prio),
		       counters[TCA_LOSSLESS_COUNTER_PAUSE_TX], counters[TCA_LOSSLESS_COUNTER_PAUSE_RX],
		       figure_time((double)counters[TCA_LOSSLESS_COUNTER_PAUSED_NS]).text,
		       counters[TCA_LOSSLESS_COUNTER_ECN_MARKED],
		       figure_size((double)counters[TCA_LOSSLESS_COUNTER_EGRESS_PEAK]).text,
		       port_condition(state, prio));
	}
	if (idle)
		printf("%-8s %-8s idle%s\n", node, port->name,
		       port_condition(state, TC_LOSSLESS_PRIOS));
}

static void print_host(const struct snapshot *snapshot, u32 node)
{
	const struct scenario *scenario = snapshot->scenario;
	const struct nic_state *nic = &snapshot->nics[scenario->nodes[node].number];
	g_autofree char *address = host_address(scenario, node);
	g_autofree char *device = nic_name(scenario, node), *gid = gid_index_text(nic->gid_index);

	printf("%-8s %-15s %-8s %9s %10llu %8llu %8llu %11llu\n", scenario->nodes[node].name, address,
	       device, gid, nic_counter(nic, "sent_pkts"),
	       nic_counter(nic, "np_cnp_sent"), nic_counter(nic, "rp_cnp_handled"),
	       nic_counter(nic, "retransmitted_pkts"));
}

static void print_tables(const struct snapshot *snapshot, u32 first, u32 end)
{
	const struct node *nodes = snapshot->scenario->nodes;
	bool titled = false;

	printf("%-8s %-8s %4s %10s %7s %8s %8s %9s %8s %10s\n", "NODE", "PORT", "PRIO", "SENT", "DROPS",
	       "XOFF OUT", "XOFF IN", "PAUSED", "MARKED", "PEAK QUEUE");
	for (u32 node = first; node < end; node++)
		for (u32 i = 0; i < nodes[node].n_ports; i++)
			print_port(snapshot, nodes[node].ports[i]);

	for (u32 node = first; node < end; node++) {
		if (nodes[node].is_switch)
			continue;
		if (!titled)
			printf("\n%-8s %-15s %-8s %9s %10s %8s %8s %11s\n", "HOST", "ADDRESS", "DEVICE",
			       "GID INDEX", "SENT", "CNPS OUT", "CNPS IN", "RETRANSMITS");
		titled = true;
		print_host(snapshot, node);
	}
}

static bool show(const struct scenario *scenario, u32 only, bool as_json, GError **error)
{
	u32 first = only == NO_INDEX ? 0 : only;
	u32 end = only == NO_INDEX ? scenario->n_nodes : only + 1;

	AUTO_FREE(snapshot) snapshot = snapshot_new(scenario);
	AUTO_FREE(fabric) fabric = fabric_new(scenario, error);

	if (!fabric)
		return false;
	for (u32 node = first; node < end; node++)
		if (!fabric_attach_node(fabric, node, error) ||
		    !snapshot_read_node(snapshot, fabric, node, SNAPSHOT_ALL, error))
			return false;
	if (as_json)
		snapshot_write(snapshot, only, stdout);
	else
		print_tables(snapshot, first, end);
	return true;
}

static int stats_main(int argc, char **argv)
{
	gboolean json = FALSE;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print every setting and counter", NULL },
		{}
	};
	g_autoptr(GError) error = NULL;
	u32 only = NO_INDEX;

	AUTO_FREE(scenario) scenario = NULL;

	if (engine_has_guest())
		return engine_forward(argc, argv);
	if (!cli_parse(&argc, &argv, "[NODE]", entries, &error))
		return cli_fail(error);
	if (argc > 2) {
		fputs("rocelab: stats takes at most one node\n", stderr);
		return EXIT_BAD_INPUT;
	}
	scenario = fabric_published_scenario(&error);
	if (!scenario)
		return cli_fail(error);
	if (argc > 1)
		only = live_find_node(scenario, argv[1], &error);
	return !error && show(scenario, only, json, &error) ? EXIT_FINE : cli_fail(error);
}

ROCELAB_COMMAND(stats, "stats", "Show the counters of the fabric that is up", stats_main);
