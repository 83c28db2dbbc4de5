// SPDX-License-Identifier: GPL-2.0
/* The "traffic" key: jobs, what every pattern has in common, and rounds. */

#include "patterns.h"

#define MAX_JOBS	4096
#define MAX_MESSAGE	(1ULL << 30)
#define BYTES_RANGE	RANGE(UNIT_SIZE, 1, MAX_FLOW_BYTES)
#define DURATION_RANGE	RANGE(UNIT_TIME, 1, MAX_TIME)

const char *const pattern_names[] = {
	"flows", "incast", "permutation", "all-to-all", "all-reduce", "poisson", NULL
};

const char *const operation_names[] = { "write", "read", "send", "udp", NULL };

bool have_room(struct traffic *t, double flows)
{
	if (flows + t->flows->len > MAX_FLOWS)
		doc_fail(t->error, t->doc, "the traffic has more than the limit of %d flows",
			 MAX_FLOWS);
	return !*t->error;
}

u32 add_gate(struct traffic *t, u32 count)
{
	return g_array_append_val(t->gates, count)->len - 1;
}

void read_extent(struct traffic *t, const struct doc *map, struct flow *flow)
{
	flow->start = doc_get_number(map, "start", TIME_RANGE, flow->start, t->error);
	flow->bytes = doc_get_number(map, "size", BYTES_RANGE, flow->bytes, t->error);
	flow->duration = doc_get_number(map, "duration", DURATION_RANGE, flow->duration, t->error);
}

/* Each round starts when all of the one before has ended. */
static void repeat(struct traffic *t)
{
	u32 n = t->flows->len - t->job->first_flow;

	if (!have_room(t, (double)n * (t->job->rounds - 1)))
		return;
	for (u32 round = 1; round < t->job->rounds; round++) {
		u32 gate = add_gate(t, n), first = t->flows->len - n;

		for (u32 i = first; i < first + n; i++) {
			struct flow flow = g_array_index(t->flows, struct flow, i);

			g_array_index(t->flows, struct flow, i).opens = gate;
			flow.waits_for = gate;
			g_array_append_val(t->flows, flow);
		}
	}
}

static u32 count_ranks(const struct traffic *t)
{
	g_autofree bool *seen = g_new0(bool, t->scenario->n_nodes);
	u32 ranks = 0;

	for (u32 i = t->job->first_flow; i < t->flows->len; i++) {
		const struct flow *flow = &g_array_index(t->flows, struct flow, i);

		ranks += !seen[flow->src] + !seen[flow->dst];
		seen[flow->src] = true;
		seen[flow->dst] = true;
	}
	return ranks;
}

static bool is_taken(const struct traffic *t, const char *name)
{
	for (const struct job *other = t->scenario->jobs; other != t->job; other++)
		if (!strcmp(other->name, name))
			return true;
	return false;
}

static const char *name_job(struct traffic *t)
{
	const char *given = doc_get_text(t->doc, "name", NULL, t->error);
	const char *pattern = pattern_names[t->job->pattern];
	g_autofree char *name = g_strdup(given ?: pattern);

	if (given && check_name(t->doc, name, t->error) && is_taken(t, name))
		doc_fail(t->error, t->doc, "there are two jobs named \"%s\"", name);
	for (u32 n = t->usual.job; !given && is_taken(t, name); n += MAX_JOBS) {
		g_free(name);
		name = g_strdup_printf("%s-%u", pattern, n);
	}
	return scenario_share(t->scenario, name, strlen(name) + 1);
}

static u8 read_tclass(struct traffic *t)
{
	const struct doc *dscp = doc_get(t->doc, "dscp");
	bool is_udp = t->job->op == OP_UDP;

	if (dscp && doc_get(t->doc, "tclass"))
		doc_fail(t->error, dscp, "give dscp or tclass, not both");
	if (dscp)
		return 4 * doc_number(dscp, RANGE(UNIT_COUNT, 0, 63), t->error) + (is_udp ? 0 : 2);
	return doc_get_number(t->doc, "tclass", RANGE(UNIT_COUNT, 0, 255),
			      is_udp ? 0 : t->scenario->tclass, t->error);
}

static void read_job(struct traffic *t)
{
	const char *keys[20] = {
		"name", "pattern", "op", "start", "size", "message", "rate", "tclass", "dscp"
	};
	const struct doc *doc = t->doc;
	struct job *job = t->job;
	GError **error = t->error;

	job->pattern = doc_get_choice(doc, "pattern", pattern_names, PATTERN_FLOWS, error);
	memcpy(keys + g_strv_length((char **)keys), patterns[job->pattern].keys,
	       sizeof(patterns->keys));
	doc_expect_keys(doc, keys, error);

	job->name = name_job(t);
	job->op = doc_get_choice(doc, "op", operation_names, OP_WRITE, error);
	job->message = doc_get_number(doc, "message", RANGE(UNIT_SIZE, 1, MAX_MESSAGE), 0, error);
	job->rate = doc_get_number(doc, "rate", RANGE(UNIT_RATE, 1, TC_LOSSLESS_MAX_RATE), 0,
				   error);
	job->rounds = doc_get_number(doc, "rounds", RANGE(UNIT_COUNT, 1, MAX_FLOWS), 1, error);
	t->usual.tclass = read_tclass(t);
	read_extent(t, doc, &t->usual);
	job->size = t->usual.bytes;

	if (job->rate && job->op != OP_UDP)
		doc_fail(error, doc_get(doc, "rate"), "only a job with \"op: udp\" takes a rate");
	if (job->op == OP_UDP && (job->rounds > 1 || job->pattern == PATTERN_ALL_REDUCE))
		doc_fail(error, doc, "udp may be lost, so nothing can wait for it to arrive");
}

static void build_job(struct traffic *t)
{
	struct job *job = t->job;

	read_job(t);
	job->first_flow = t->flows->len;
	if (!*t->error)
		patterns[job->pattern].expand(t);
	if (!t->usual.bytes && !t->usual.duration && !doc_get(t->doc, "flows"))
		doc_fail(t->error, t->doc, "a job needs a size or a duration");
	if (t->flows->len == job->first_flow)
		doc_fail(t->error, t->doc, "this job has no flow");
	if (job->pattern != PATTERN_ALL_REDUCE)
		repeat(t);
	job->n_flows = t->flows->len - job->first_flow;
	job->ranks = count_ranks(t);
}

bool traffic_build(struct scenario *s, GError **error)
{
	const struct doc *jobs = doc_get(s->doc, "traffic");
	struct traffic t = { .scenario = s, .error = error };

	if (doc_count(jobs) > MAX_JOBS)
		return doc_fail(error, jobs, "more than the limit of %d jobs", MAX_JOBS);
	t.flows = g_array_new(FALSE, FALSE, sizeof(struct flow));
	t.gates = g_array_new(FALSE, FALSE, sizeof(u32));
	s->jobs = scenario_alloc(s, doc_count(jobs), sizeof(struct job));

	for (; s->n_jobs < doc_count(jobs) && !*error; s->n_jobs++) {
		/* A stream for each job, so that changing one leaves the others' flows alone. */
		const u32 seed[] = { s->seed, s->n_jobs };
		g_autoptr(GRand) random = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));

		t.random = random;
		t.doc = doc_item(jobs, s->n_jobs);
		t.job = &s->jobs[s->n_jobs];
		t.usual = (struct flow){
			.job = s->n_jobs,
			.connection = NO_INDEX,
			.waits_for = NO_INDEX,
			.opens = NO_INDEX,
		};
		build_job(&t);
	}
	s->flows = scenario_keep(s, t.flows, &s->n_flows);
	s->gates = scenario_keep(s, t.gates, &s->n_gates);
	fct_number_flows(s);
	return !*error;
}
