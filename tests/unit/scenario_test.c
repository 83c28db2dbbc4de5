// SPDX-License-Identifier: GPL-2.0
/* Scenarios as their users see them: units, routes, flows, changes and assertions. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "check/dependencies.h"
#include "scenario/assertion.h"
#include "scenario/build.h"
#include "scenario/routes.h"

#define STAR "topology: {kind: star, hosts: 8}\n"

static struct scenario *load(const char *text)
{
	g_autoptr(GError) error = NULL;
	struct doc *doc = yaml_read("test", text, &error);
	struct scenario *scenario = doc ? scenario_build(doc, g_ptr_array_new(), &error) : NULL;

	assert_string_equal(error ? error->message : "", "");
	return scenario;
}

static u64 parsed(enum unit unit, const char *text)
{
	u64 value;

	return unit_parse(unit, text, &value) ? value : U64_MAX;
}

static void units_read_what_they_write(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	assert_int_equal(parsed(UNIT_SIZE, "500kb"), 512000);
	assert_int_equal(parsed(UNIT_RATE, "2.5 Gb/s"), 312500000);
	assert_int_equal(parsed(UNIT_TIME, "2.000000001s"), 2000000001);
	assert_int_equal(parsed(UNIT_LENGTH, "0.3km"), 1500);
	assert_int_equal(parsed(UNIT_FRACTION, "12.5%"), 125000000);
	for (const char *const *bad = WORDS("", "-1", "0x10", "nan", "1.5", "1e30", "1 2"); *bad;
	     bad++)
		assert_int_equal(parsed(UNIT_COUNT, *bad), U64_MAX);

	for (int i = 0; i < 60000; i++) {
		enum unit unit = i % (UNIT_FRACTION + 1);
		u64 value = (u64)g_rand_int(random) << g_rand_int_range(random, 0, 14);

		assert_int_equal(parsed(unit, UNIT_TEXT(unit, value)), value);
	}
}

/* Follows every equal path. Returns the links to @dst, or 0; all paths must agree. */
static u32 walk(const struct scenario *s, const struct routes *routes, const bool *down, u32 node,
		u32 dst, u32 ttl)
{
	const struct route *route = routes_lookup(routes, node, host_port(s, dst)->address);
	u32 length = 0;

	assert_true(ttl > 0);
	if (node == s->ports[port_peer(s->nodes[dst].ports[0])].node)
		return 1;
	for (u32 i = 0; route && i < route->n_hops; i++) {
		u32 port = route->hops[i];
		u32 rest = walk(s, routes, down, s->ports[port_peer(port)].node, dst, ttl - 1);

		assert_int_equal(s->ports[port].node, node);
		assert_false(down[port_link(port)]);
		/* Only a host may send towards a dead end. */
		assert_true(rest || !s->nodes[node].is_switch);
		assert_true(!length || length == rest + 1);
		length = rest ? rest + 1 : 0;
	}
	return length;
}

/* Links from @src to each node, by plain search. */
static u32 *distances(const struct scenario *s, const bool *down, u32 src)
{
	u32 *distance = g_new(u32, s->n_nodes);

	memset(distance, 0x7f, s->n_nodes * sizeof(u32));
	distance[src] = 0;
	for (u32 round = 0; round < s->n_switches + 2; round++)
		for (u32 port = 0; port < s->n_ports; port++) {
			u32 *far = &distance[s->ports[port_peer(port)].node];

			if (!down[port_link(port)])
				*far = MIN(*far, distance[s->ports[port].node] + 1);
		}
	return distance;
}

static bool can_deadlock(const struct scenario *s, const bool *down)
{
	g_autofree bool *all = g_new(bool, s->n_ports), *edge = g_new0(bool, s->n_switches);
	AUTO_FREE(paths) paths = paths_new(s, down);
	AUTO_FREE(dependencies) graph = dependencies_new(paths, edge, all);
	g_autoptr(GArray) cycle = NULL;

	memset(all, true, s->n_ports);
	for (u32 i = 0; i < s->n_hosts; i++)
		edge[host_switch(s, s->hosts[i])] = true;
	for (u32 sw = 0; sw < s->n_switches; sw++)
		if (edge[sw])
			dependencies_add(graph, sw);
	cycle = dependencies_find_cycle(graph);
	return cycle;
}

/* Returns how many of the trials could deadlock. */
static u32 try_failures(const char *text)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	AUTO_FREE(scenario) s = load(text);
	u32 deadlocks = 0;

	for (u32 trial = 0; trial < 40; trial++) {
		g_autofree bool *down = g_new0(bool, s->n_links);
		AUTO_FREE(routes) routes = NULL;

		for (u32 i = 0; i < trial % 8; i++)
			down[g_rand_int_range(random, s->n_hosts, s->n_links)] = true;
		routes = routes_compute(s, down);
		for (u32 src = 0; src < s->n_hosts; src++) {
			g_autofree u32 *shortest = distances(s, down, src);

			for (u32 dst = 0; dst < s->n_hosts; dst++) {
				u32 length = src == dst ? 0 : walk(s, routes, down, src, dst, 16);

				if (s->routing == ROUTING_SHORTEST || trial % 8 < 2)
					assert_int_equal(length,
							 shortest[dst] > 16 ? 0 : shortest[dst]);
			}
		}
		deadlocks += can_deadlock(s, down);
	}
	return deadlocks;
}

static void routes_survive_failures_and_only_up_down_never_deadlocks(void **state)
{
	assert_int_equal(try_failures("topology: {kind: fat-tree, k: 4}"), 0);
	assert_int_equal(
		try_failures("topology: {kind: leaf-spine, leaves: 5, spines: 3, hosts: 7}"), 0);
	assert_true(try_failures("topology: {kind: fat-tree, k: 4}\nrouting: shortest") > 0);
	assert_true(try_failures("topology: {kind: ring, switches: 7}") > 0);
}

static void a_large_fabric_has_few_routes_and_shares_its_settings(void **state)
{
	AUTO_FREE(scenario) s =
		load("topology: {kind: leaf-spine, leaves: 64, spines: 32, hosts: 4096}");
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
	AUTO_FREE(routes) routes = routes_compute(s, NULL);

	for (u32 i = 0; i < s->n_nodes; i++)
		assert_int_equal(routes->tables[i].n_routes,
				 ((u32[]){ 1, 2, 64 })[s->nodes[i].tier]);
	assert_int_equal(routes_lookup(routes, s->switches[0], host_port(s, 4095)->address)->n_hops,
			 32);
	for (u32 i = 0; i < s->n_ports; i++) {
		assert_true(g_hash_table_add(addresses, GUINT_TO_POINTER(s->ports[i].address)));
		assert_int_equal(s->ports[i].address ^ s->ports[port_peer(i)].address, 1);
		assert_ptr_equal(s->ports[i].settings.given, s->ports[0].settings.given);
	}
}

static void clockwise_goes_the_long_way_round(void **state)
{
	AUTO_FREE(scenario) s = load("topology: {kind: ring, switches: 5}\nrouting: clockwise");
	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(u32));
	AUTO_FREE(routes) routes = routes_compute(s, NULL);

	assert_true(routes_path(routes, s, 0, 1, path));
	assert_int_equal(path->len, 3);
	assert_true(routes_path(routes, s, 1, 0, path));
	assert_int_equal(path->len, 6);
}

static u64 permutation_of(u32 seed)
{
	g_autofree char *text =
		g_strdup_printf(STAR "seed: %u\ntraffic: {pattern: permutation, size: 1}", seed);
	AUTO_FREE(scenario) s = load(text);
	u64 digits = 0, receivers = 0;

	for (u32 i = 0; i < s->n_flows; i++) {
		assert_int_equal(s->flows[i].src, i);
		digits = digits * 8 + s->flows[i].dst;
		receivers |= BIT(s->flows[i].dst);
	}
	assert_int_equal(receivers, 0xff);
	return digits;
}

static void a_permutation_follows_its_seed(void **state)
{
	for (u32 seed = 0; seed < 50; seed++)
		assert_int_equal(permutation_of(seed), permutation_of(seed));
	assert_int_not_equal(permutation_of(1), permutation_of(2));
}

/* If each flow takes one step, how many steps until all have ended? */
static u32 steps_of(const struct scenario *s)
{
	g_autofree u32 *opens_at = g_new0(u32, s->n_gates + 1),
		       *count = g_new0(u32, s->n_gates + 1);
	u32 last = 0;

	for (const struct flow *flow = s->flows; flow != s->flows + s->n_flows; flow++) {
		u32 wait = MIN(flow->waits_for, s->n_gates), open = MIN(flow->opens, s->n_gates);
		u32 end = 1 + (wait < s->n_gates ? opens_at[wait] : 0);

		assert_true(wait == s->n_gates || count[wait] == s->gates[wait]);
		opens_at[open] = MAX(opens_at[open], end);
		count[open]++;
		last = MAX(last, end);
	}
	return last;
}

static void all_reduce_passes_on_what_has_arrived(void **state)
{
	AUTO_FREE(scenario) s = load(STAR "traffic: {pattern: all-reduce, size: 1003, rounds: 2}");
	g_autofree const struct flow **opener = g_new0(const struct flow *, s->n_gates);
	u64 bytes = 0;

	for (const struct flow *flow = s->flows; flow != s->flows + s->n_flows; flow++) {
		if (flow->opens != NO_INDEX)
			opener[flow->opens] = flow;
		if (flow->waits_for != NO_INDEX) {
			assert_int_equal(opener[flow->waits_for]->dst, flow->src);
			assert_int_equal(opener[flow->waits_for]->bytes, flow->bytes);
		}
		bytes += flow->bytes;
	}
	assert_int_equal(bytes, 2 * 2 * 7 * 1003);
	assert_int_equal(steps_of(s), 2 * 2 * 7);
}

static void rounds_follow_each_other(void **state)
{
	AUTO_FREE(scenario) s = load(STAR "traffic: {pattern: all-to-all, size: 1, rounds: 3}");

	assert_int_equal(s->n_flows, 3 * 8 * 7);
	assert_int_equal(s->n_connections, 8 * 7);
	assert_int_equal(steps_of(s), 3);
}

static void poisson_offers_its_load(void **state)
{
	AUTO_FREE(scenario) s = load(STAR "traffic: {pattern: poisson, load: 0.5, duration: 10ms,"
					  " start: 1s, sizes: [[0, 0], [1000, 50], [39000, 100]]}");
	const u64 offered = 8 * 125000000ULL / 2;
	u64 bytes = 0, small = 0, start = 1000000000;

	for (const struct flow *flow = s->flows; flow != s->flows + s->n_flows; flow++) {
		assert_in_range(flow->start, start, 1010000000);
		start = flow->start;
		bytes += flow->bytes;
		small += flow->bytes <= 500;
	}
	assert_in_range(bytes, offered * 97 / 100, offered * 103 / 100);
	assert_in_range(100 * small / s->n_flows, 24, 25);
}

static void changes_build_on_each_other_in_order_of_time(void **state)
{
	AUTO_FREE(scenario) s = load(STAR "changes:\n"
					  "- {at: 2ms, where: h1, loss: 0.5, cc: none}\n"
					  "- {at: 1ms, where: \"sw0:swp2\", cable: 1km}\n");
	const struct change *first = &s->changes[0], *second = &s->changes[1];

	assert_int_equal(first->at, 1000000);
	assert_int_equal(first->n_ports, 2);
	assert_int_equal(second->n_ports, 1);
	assert_int_equal(second->ports[0].before.given->delay, 5000);
	assert_int_equal(second->ports[0].after.given->delay, 5000);
	assert_int_equal(second->ports[0].after.given->loss, TC_LOSSLESS_ONE / 2);
	assert_string_equal(nic_settings_get(second->nodes[0].after.nic, "algorithm"), "none");
	assert_int_equal(host_port(s, 1)->settings.given->delay, TC_LOSSLESS_AUTO);
	assert_int_equal(s->nodes[1].settings.nic->n, 0);
}

static const char *verdict(const char *text)
{
	json_auto_t *result = json_pack("{s{si sf sI} s[{ss si}]}", "summary", "drops", 0, "jain",
					0.95, "goodput_bps", (json_int_t)91000000000, "jobs",
					"name", "all-to-all", "fct_ns", 1500);
	g_autoptr(GError) error = NULL;
	struct assertion *assertion = assertion_parse(text, &error);
	double value;
	bool holds;

	if (!assertion)
		return "unreadable";
	assertion_evaluate(assertion, result, &holds, &value, &error);
	assertion_free(assertion);
	return error ? "error" : holds ? "holds" : "fails";
}

static void assertions(void **state)
{
	static const char *const cases[][2] = {
		{ "drops == 0", "holds" }, { "drops!=0", "fails" }, { "summary.drops<1", "holds" },
		{ "jain >= 0.95", "holds" }, { "jain > 95%", "fails" },
		{ "goodput_bps > 90G", "holds" }, { "goodput_bps > 92 Gb/s", "fails" },
		{ "goodput_bps >= 0.9 * 100gbit", "holds" }, { "1 < 2 * jain", "holds" },
		{ "jobs.all-to-all.fct_ns == 1.5us", "holds" }, { "jobs[0].fct_ns < 1us", "fails" },
		{ "drop == 0", "error" }, { "jobs.x.fct_ns > 0", "error" }, { "jobs > 0", "error" },
		{ "drops", "unreadable" }, { "drops ==", "unreadable" }, { "1 == 1", "unreadable" },
		{ "drops == 0 and jain > 1", "unreadable" }, { "drops < 1x", "unreadable" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		if (strcmp(verdict(cases[i][0]), cases[i][1]) != 0)
			fail_msg("%s: %s", cases[i][0], verdict(cases[i][0]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(units_read_what_they_write),
		cmocka_unit_test(routes_survive_failures_and_only_up_down_never_deadlocks),
		cmocka_unit_test(a_large_fabric_has_few_routes_and_shares_its_settings),
		cmocka_unit_test(clockwise_goes_the_long_way_round),
		cmocka_unit_test(a_permutation_follows_its_seed),
		cmocka_unit_test(all_reduce_passes_on_what_has_arrived),
		cmocka_unit_test(rounds_follow_each_other),
		cmocka_unit_test(poisson_offers_its_load),
		cmocka_unit_test(changes_build_on_each_other_in_order_of_time),
		cmocka_unit_test(assertions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
