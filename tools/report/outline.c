// SPDX-License-Identifier: GPL-2.0

#include "outline.h"

/* A fabric within both limits is drawn whole, and so are switches within theirs. */
#define WHOLE_NODES	32
#define WHOLE_LINKS	64
#define WHOLE_SWITCHES	20
/* Otherwise, this many of a tier have boxes of their own. */
#define KEPT_PER_TIER	6
#define KEPT		24

/* Above any share of time. */
#define DROPS_WEIGHT	2
#define ORIGIN_WEIGHT	4
#define FINDING_WEIGHT	8

struct survey {
	const struct scenario *scenario;
	const struct snapshot *snapshot;
	double *paused;			/* by port */
	double *trouble;		/* by node */
	u32 *box_of;			/* by node */
	bool *kept;
};

static const struct pause_edge *pause_at(const struct diagnosis *diagnosis, guint index)
{
	return &g_array_index(diagnosis->pauses, struct pause_edge, index);
}

static u32 place_of(const GPtrArray *findings, guint index)
{
	return ((const struct finding *)findings->pdata[index])->port;
}

static u64 lost_at(const struct port_state *port)
{
	u64 drops = port->device_drops + port->stats[TCA_LOSSLESS_STATS_FEC_UNCORRECTED];

	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		drops += port_drops(port, prio);
	return drops;
}

static void blame(struct survey *survey, u32 port, double weight)
{
	double *near = &survey->trouble[survey->scenario->ports[port].node];
	double *far = &survey->trouble[survey->scenario->ports[port_peer(port)].node];

	*near = MAX(*near, weight);
	*far = MAX(*far, weight);
}

static void find_trouble(struct survey *survey, const struct diagnosis *diagnosis)
{
	const GPtrArray *findings = diagnosis->findings->list;

	for (guint i = 0; i < diagnosis->pauses->len; i++) {
		const struct pause_edge *edge = pause_at(diagnosis, i);

		survey->paused[edge->port] = MAX(survey->paused[edge->port], edge->share);
		blame(survey, edge->port, edge->share);
		blame(survey, edge->origin, ORIGIN_WEIGHT + edge->share);
	}
	for (u32 port = 0; port < survey->scenario->n_ports; port++)
		if (lost_at(&survey->snapshot->ports[port]) || !survey->snapshot->ports[port].up)
			blame(survey, port, DROPS_WEIGHT);
	for (guint i = 0; i < findings->len; i++)
		blame(survey, place_of(findings, i), FINDING_WEIGHT + 1.0 / (i + 1));
}

static int most_troubled_first(const void *a, const void *b, void *data)
{
	const double *trouble = data;
	double left = trouble[*(const u32 *)a], right = trouble[*(const u32 *)b];

	return (left < right) - (left > right);
}

static void choose_kept(struct survey *survey)
{
	const struct scenario *s = survey->scenario;
	bool whole = s->n_nodes <= WHOLE_NODES && s->n_links <= WHOLE_LINKS;
	bool all_switches = s->n_switches <= WHOLE_SWITCHES &&
			    s->n_links <= WHOLE_LINKS + s->n_hosts;
	g_autofree u32 *order = g_new(u32, s->n_nodes), *in_tier = g_new0(u32, s->n_nodes + 1);
	u32 kept = 0;

	for (u32 i = 0; i < s->n_nodes; i++)
		order[i] = i;
	g_qsort_with_data(order, (int)s->n_nodes, sizeof(*order), most_troubled_first,
			  survey->trouble);
	for (u32 i = 0; i < s->n_nodes; i++) {
		const struct node *node = &s->nodes[order[i]];

		if (whole || (node->is_switch && all_switches))
			survey->kept[order[i]] = true;
		else if (survey->trouble[order[i]] > 0 && kept < KEPT &&
			 in_tier[MIN(node->tier, s->n_nodes)]++ < KEPT_PER_TIER)
			survey->kept[order[i]] = ++kept;
	}
}

/* Nodes with the same key share a box. */
static size_t box_key(const struct survey *survey, u32 index)
{
	const struct scenario *s = survey->scenario;
	const struct node *node = &s->nodes[index];
	u32 above = s->ports[port_peer(node->ports[0])].node;

	if (survey->kept[index])
		return 3 * (size_t)index;
	return !node->is_switch && survey->kept[above] ? 3 * (size_t)above + 1 :
							  3 * (size_t)node->tier + 2;
}

/* The position in @array of the element with @key, after adding @fresh if there is none. */
static u32 find_or_add(GHashTable *positions, size_t key, GArray *array, const void *fresh)
{
	u32 position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, GSIZE_TO_POINTER(key)));

	if (!position) {
		position = g_array_append_vals(array, fresh, 1)->len;
		g_hash_table_insert(positions, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(position));
	}
	return position - 1;
}

static struct box *box_at(const struct survey *survey, GArray *boxes, u32 port)
{
	return &g_array_index(boxes, struct box,
			      survey->box_of[survey->scenario->ports[port].node]);
}

static void make_boxes(struct survey *survey, const struct diagnosis *diagnosis, GArray *boxes)
{
	g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
	const GPtrArray *findings = diagnosis->findings->list;

	for (u32 node = 0; node < survey->scenario->n_nodes; node++) {
		survey->box_of[node] = find_or_add(positions, box_key(survey, node), boxes,
						   &(struct box){ .node = node });
		g_array_index(boxes, struct box, survey->box_of[node]).count++;
	}
	for (guint i = 0; i < diagnosis->pauses->len; i++)
		box_at(survey, boxes, pause_at(diagnosis, i)->origin)->is_origin = true;
	for (guint i = 0; i < findings->len; i++)
		box_at(survey, boxes, place_of(findings, i))->has_finding = true;
}

/* Of two in one tier, the one whose box comes first. */
static u32 upper_end(const struct survey *survey, u32 link)
{
	const struct scenario *s = survey->scenario;
	u32 a = s->ports[2 * (size_t)link].node, b = s->ports[2 * link + 1].node;

	if (s->nodes[a].tier != s->nodes[b].tier)
		return 2 * link + (s->nodes[b].tier > s->nodes[a].tier);
	return 2 * link + (survey->box_of[b] < survey->box_of[a]);
}

static void add_link(const struct survey *survey, struct bundle *bundle, u32 upper)
{
	const double *paused = survey->paused;

	if (MAX(paused[upper], paused[port_peer(upper)]) >
	    MAX(bundle->paused[0], bundle->paused[1]))
		bundle->port = upper;
	bundle->links++;
	bundle->down += !survey->snapshot->ports[upper].up;
	for (u32 side = 0; side < 2; side++) {
		bundle->drops += lost_at(&survey->snapshot->ports[upper ^ side]);
		bundle->paused[side] = MAX(bundle->paused[side], paused[upper ^ side]);
	}
}

static void make_bundles(const struct survey *survey, GArray *bundles)
{
	g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
	const struct port *ports = survey->scenario->ports;

	for (u32 link = 0; link < survey->scenario->n_links; link++) {
		u32 upper = upper_end(survey, link);
		const struct bundle fresh = {
			.ends = { survey->box_of[ports[upper].node],
				  survey->box_of[ports[port_peer(upper)].node] },
			.port = upper,
		};
		u32 at = find_or_add(positions, (size_t)fresh.ends[0] << 32 | fresh.ends[1],
				     bundles, &fresh);

		add_link(survey, &g_array_index(bundles, struct bundle, at), upper);
	}
}

struct outline *outline_new(const struct snapshot *snapshot, const struct diagnosis *diagnosis)
{
	const struct scenario *s = snapshot->scenario;
	g_autofree double *paused = g_new0(double, s->n_ports);
	g_autofree double *trouble = g_new0(double, s->n_nodes);
	g_autofree u32 *box_of = g_new0(u32, s->n_nodes);
	g_autofree bool *kept = g_new0(bool, s->n_nodes);
	struct survey survey = { s, snapshot, paused, trouble, box_of, kept };
	struct outline *outline = g_new(struct outline, 1);

	outline->boxes = g_array_new(FALSE, FALSE, sizeof(struct box));
	outline->bundles = g_array_new(FALSE, FALSE, sizeof(struct bundle));
	find_trouble(&survey, diagnosis);
	choose_kept(&survey);
	make_boxes(&survey, diagnosis, outline->boxes);
	make_bundles(&survey, outline->bundles);
	return outline;
}

void outline_free(struct outline *outline)
{
	g_array_unref(outline->boxes);
	g_array_unref(outline->bundles);
	g_free(outline);
}
