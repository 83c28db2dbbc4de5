// SPDX-License-Identifier: GPL-2.0
/* The flows that each pattern makes of a job. */

#include <math.h>

#include "patterns.h"
#include "sizes.h"

static u32 host_at(const GArray *hosts, u32 i)
{
	return g_array_index(hosts, u32, i % hosts->len);
}

/* The hosts under @key, or else all of them. Empty on error. */
static GArray *read_hosts(struct traffic *t, const char *key, u32 least)
{
	const struct doc *names = doc_get(t->doc, key);
	GArray *hosts = names ? select_nodes(t->scenario, names, true, t->error) : NULL;

	if (!hosts)
		hosts = g_array_new(FALSE, FALSE, sizeof(u32));
	if (!names)
		g_array_append_vals(hosts, t->scenario->hosts, t->scenario->n_hosts);
	if (hosts->len < least)
		doc_fail(t->error, names ?: t->doc, "this job needs at least %u hosts", least);
	if (*t->error)
		g_array_set_size(hosts, 0);
	return hosts;
}

static void add_flow(struct traffic *t, const struct flow *like, u32 src, u32 dst)
{
	struct flow flow = *like;

	if (src == dst || !have_room(t, 1))
		return;
	flow.src = src;
	flow.dst = dst;
	if (flow.connection == NO_INDEX)
		flow.connection = t->scenario->n_connections++;
	g_array_append_val(t->flows, flow);
}

static u32 find_host(struct traffic *t, const struct doc *at, const char *name)
{
	u32 node = scenario_find_node(t->scenario, name);

	if (node == NO_INDEX)
		fail_unknown_node(t->scenario, at, name, t->error);
	else if (t->scenario->nodes[node].is_switch)
		doc_fail(t->error, at, "\"%s\" is a switch, but a flow joins hosts", name);
	return node;
}

/* "FROM TO [SIZE [START [LABEL]]]", as the map that it is short for. */
static struct doc *expand_row(struct traffic *t, const struct doc *row)
{
	const char *const *keys = WORDS("from", "to", "size", "start", "label");
	struct doc *map = doc_new(DOC_MAP, row->file, row->line);
	g_auto(GStrv) words = split_words(row->text);

	if (g_strv_length(words) > g_strv_length((char **)keys))
		doc_fail(t->error, row, "a flow in one line is FROM TO [SIZE [START [LABEL]]]");
	for (u32 i = 0; words[i] && keys[i]; i++)
		doc_add_text(map, keys[i], "%s", words[i]);
	return map;
}

static void read_flow(struct traffic *t, const struct doc *item)
{
	AUTO_FREE(doc) expanded = item->kind == DOC_TEXT ? expand_row(t, item) : NULL;
	const struct doc *map = expanded ?: item;
	struct flow flow = t->usual;
	u32 src, dst;

	if (!doc_expect_keys(map, WORDS("from", "to", "size", "start", "duration", "label"),
			     t->error))
		return;
	src = find_host(t, item, doc_text(doc_require(map, "from", t->error), t->error));
	dst = find_host(t, item, doc_text(doc_require(map, "to", t->error), t->error));
	read_extent(t, map, &flow);
	flow.label = doc_get_number(map, "label", RANGE(UNIT_COUNT, 0, G_MAXUINT16), 0, t->error);
	if (src == dst)
		doc_fail(t->error, item, "this flow goes from a host to itself");
	if (!flow.bytes && !flow.duration)
		doc_fail(t->error, item, "a flow needs a size or a duration");
	add_flow(t, &flow, src, dst);
}

static void every_pair(struct traffic *t, const GArray *from, const GArray *to)
{
	if (!have_room(t, (double)from->len * (to->len - 1.0)))
		return;
	for (u32 i = 0; i < from->len; i++)
		for (u32 j = 0; j < to->len; j++)
			add_flow(t, &t->usual, host_at(from, i), host_at(to, j));
}

static void listed_flows(struct traffic *t)
{
	const struct doc *list = doc_get(t->doc, "flows");
	g_autoptr(GArray) from = NULL, to = NULL;

	if (list ? doc_get(t->doc, "from") || doc_get(t->doc, "to") :
		   !doc_get(t->doc, "from") || !doc_get(t->doc, "to"))
		doc_fail(t->error, t->doc, "a job needs one of: a pattern, from and to, or flows");
	for (u32 i = 0; i < doc_count(list) && !*t->error; i++)
		read_flow(t, doc_item(list, i));
	if (list)
		return;
	from = read_hosts(t, "from", 1);
	to = read_hosts(t, "to", 1);
	every_pair(t, from, to);
}

static void incast(struct traffic *t)
{
	g_autoptr(GArray) from = read_hosts(t, "from", 1), to = read_hosts(t, "to", 1);
	g_autoptr(GArray) senders = g_array_new(FALSE, FALSE, sizeof(u32));
	g_autofree bool *receives = g_new0(bool, t->scenario->n_nodes);

	if (!doc_get(t->doc, "to"))
		g_array_set_size(to, MIN(to->len, 1));
	for (u32 i = 0; i < to->len; i++)
		receives[host_at(to, i)] = true;
	for (u32 i = 0; i < from->len; i++)
		if (!receives[host_at(from, i)])
			g_array_append_val(senders, g_array_index(from, u32, i));
	if (senders->len)
		g_array_set_size(senders, doc_get_number(t->doc, "senders",
							 RANGE(UNIT_COUNT, 1, senders->len),
							 senders->len, t->error));
	every_pair(t, senders, to);
}

static void permutation(struct traffic *t)
{
	g_autoptr(GArray) hosts = read_hosts(t, "hosts", 2), to = g_array_copy(hosts);
	u32 n = hosts->len;
	u32 shift = doc_get_number(t->doc, "shift", RANGE(UNIT_COUNT, 1, n - 1), 0, t->error);

	/* Sattolo's shuffle, which leaves nothing in its place. */
	for (u32 i = n; i > 1 && !shift; i--) {
		u32 j = g_rand_int_range(t->random, 0, (int)i - 1), other = host_at(to, j);

		g_array_index(to, u32, j) = host_at(to, i - 1);
		g_array_index(to, u32, i - 1) = other;
	}
	for (u32 i = 0; i < n; i++)
		add_flow(t, &t->usual, host_at(hosts, i), host_at(to, i + shift));
}

/* Each host starts with the next one, so that they do not all begin on the same receiver. */
static void all_to_all(struct traffic *t)
{
	g_autoptr(GArray) hosts = read_hosts(t, "hosts", 2);

	if (!have_room(t, hosts->len * (hosts->len - 1.0)))
		return;
	for (u32 shift = 1; shift < hosts->len; shift++)
		for (u32 i = 0; i < hosts->len; i++)
			add_flow(t, &t->usual, host_at(hosts, i), host_at(hosts, i + shift));
}

/* In each of 2(n - 1) steps, every rank passes on one chunk, once the one before has arrived. */
static void all_reduce(struct traffic *t)
{
	g_autoptr(GArray) hosts = read_hosts(t, "hosts", 2);
	u32 n = hosts->len, connection = t->scenario->n_connections, gate = t->gates->len;
	u64 steps = 2ULL * (n - 1) * t->job->rounds, size = t->usual.bytes;

	if (size < n)
		doc_fail(t->error, t->doc,
			 "all-reduce needs a size of at least a byte for each host");
	if (!have_room(t, (double)steps * n))
		return;
	t->scenario->n_connections += n;
	for (u32 step = 0; step < steps; step++) {
		for (u32 rank = 0; rank < n; rank++) {
			u32 chunk = (rank + n - step % n) % n;
			struct flow flow = t->usual;

			flow.bytes = size / n + (chunk < size % n);
			flow.connection = connection + rank;
			if (step)
				flow.waits_for = gate + (step - 1) * n + (rank + n - 1) % n;
			if (step + 1 < steps)
				flow.opens = add_gate(t, 1);
			add_flow(t, &flow, host_at(hosts, rank), host_at(hosts, rank + 1));
		}
	}
}

static int by_start(const void *a, const void *b, void *unused)
{
	const struct flow *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

static void arrive_from(struct traffic *t, u32 src, const GArray *to, const GArray *sizes,
			double gap)
{
	struct flow flow = t->usual;
	double at = 0;

	flow.duration = 0;
	while (!*t->error && (to->len > 1 || host_at(to, 0) != src)) {
		u32 dst = src;

		at -= gap * log(1 - g_rand_double(t->random));
		if (at >= (double)t->usual.duration)
			break;
		while (dst == src)
			dst = host_at(to, g_rand_int_range(t->random, 0, (int)to->len));
		flow.start = t->usual.start + (u64)at;
		if (sizes)
			flow.bytes = sizes_at(sizes, g_rand_double(t->random));
		add_flow(t, &flow, src, dst);
	}
}

static void poisson_arrivals(struct traffic *t)
{
	g_autoptr(GArray) from = read_hosts(t, doc_get(t->doc, "from") ? "from" : "hosts", 1);
	g_autoptr(GArray) to = read_hosts(t, doc_get(t->doc, "to") ? "to" : "hosts", 1);
	g_autoptr(GArray) sizes = sizes_read(doc_get(t->doc, "sizes"), t->error);
	u64 load = doc_number(doc_require(t->doc, "load", t->error),
			      RANGE(UNIT_FRACTION, 1, TC_LOSSLESS_ONE), t->error);
	double mean = sizes ? sizes_mean(sizes) : (double)t->usual.bytes;

	doc_require(t->doc, "duration", t->error);
	if (!sizes == !t->usual.bytes)
		doc_fail(t->error, t->doc,
			 "poisson needs either sizes, a distribution, or one size");
	for (u32 i = 0; i < from->len && !*t->error; i++) {
		u64 rate = host_port(t->scenario, host_at(from, i))->settings.given->rate;
		double gap = mean * 1e9 / ((double)rate * (double)load / TC_LOSSLESS_ONE);

		if (have_room(t, (double)t->usual.duration / gap))
			arrive_from(t, host_at(from, i), to, sizes, gap);
	}
	if (!*t->error && t->flows->len > t->job->first_flow)
		g_qsort_with_data(&g_array_index(t->flows, struct flow, t->job->first_flow),
				  (int)(t->flows->len - t->job->first_flow), sizeof(struct flow),
				  by_start, NULL);
}

const struct pattern_ops patterns[] = {
	[PATTERN_FLOWS] = { listed_flows, { "duration", "rounds", "from", "to", "flows" } },
	[PATTERN_INCAST] = { incast, { "duration", "rounds", "from", "to", "senders" } },
	[PATTERN_PERMUTATION] = { permutation, { "duration", "rounds", "hosts", "shift" } },
	[PATTERN_ALL_TO_ALL] = { all_to_all, { "duration", "rounds", "hosts" } },
	[PATTERN_ALL_REDUCE] = { all_reduce, { "rounds", "hosts" } },
	[PATTERN_POISSON] = { poisson_arrivals,
			      { "duration", "hosts", "from", "to", "load", "sizes" } },
};
