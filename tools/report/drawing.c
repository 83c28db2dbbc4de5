// SPDX-License-Identifier: GPL-2.0
/* The fabric as Graphviz draws it, with its pause trees in colour. */

#include "outline.h"
#include "sections.h"

#define QUIET_COLOUR	"#afb8c1"
#define FINDING_FILL	"#ffd7d5"
#define ORIGIN_STYLE	" class=origin penwidth=3 color=\"" ORIGIN_COLOUR "\""
#define LABEL_LETTERS	32
/* Tiers beyond these are those of a chain, which is better left to Graphviz. */
#define RANKED_TIERS	8

/* In a quoted string, Graphviz reads backslash escapes and HTML entities. */
static void append_text(GString *dot, const char *text)
{
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			g_string_append_c(dot, '\\');
		if (*text == '&')
			g_string_append(dot, "&amp;");
		else
			g_string_append_c(dot, *text);
	}
}

static void append_name(GString *dot, const char *name)
{
	long letters = g_utf8_strlen(name, -1);
	g_autofree char *start = g_utf8_substring(name, 0, MIN(letters, LABEL_LETTERS));

	append_text(dot, start);
	if (letters > LABEL_LETTERS)
		g_string_append(dot, "...");
}

static void append_box(GString *dot, const struct scenario *scenario, const struct box *box, u32 id)
{
	const struct node *node = &scenario->nodes[box->node];
	const char *fill = node->is_switch ? "#e4e8ec" : "white";

	g_string_append_printf(dot, "n%u [label=\"", id);
	if (box->count > 1)
		g_string_append_printf(dot, "%u %s", box->count,
				       node->is_switch ? "switches" : "hosts");
	else
		append_name(dot, node->name);
	g_string_append_printf(dot, "\" style=\"filled%s%s\" fillcolor=\"%s\"%s]\n",
			       node->is_switch ? "" : ",rounded", box->count > 1 ? ",dashed" : "",
			       box->has_finding ? FINDING_FILL : fill,
			       box->is_origin ? ORIGIN_STYLE : "");
}

static void append_tooltip(GString *dot, const struct scenario *scenario,
			   const struct bundle *bundle)
{
	g_autoptr(GString) tip = g_string_new(NULL);

	if (bundle->links > 1)
		g_string_printf(tip, "%u links, such as ", bundle->links);
	g_string_append_printf(tip,
			       "%s:%s to %s:%s; paused %.1f%% going, %.1f%% coming; %llu drops",
			       PLACE(scenario, bundle->port),
			       PLACE(scenario, port_peer(bundle->port)), 100 * bundle->paused[0],
			       100 * bundle->paused[1], bundle->drops);
	/* Graphviz would leave an entity in a tooltip as it is, and expand some backslashes. */
	g_string_append(dot, " tooltip=\"");
	append_text(dot, g_strdelimit(tip->str, "&\\", '?'));
	g_string_append_c(dot, '"');
}

/* An arrow points the way that the pause went: at the sender. */
static void append_bundle(GString *dot, const struct scenario *scenario,
			  const struct bundle *bundle)
{
	static const char *const directions[] = { "none", "back", "forward", "both" };
	double paused = MAX(bundle->paused[0], bundle->paused[1]);

	g_string_append_printf(dot, "n%u -> n%u [dir=%s", bundle->ends[0], bundle->ends[1],
			       directions[(bundle->paused[0] > 0) + 2 * (bundle->paused[1] > 0)]);
	if (paused > 0)
		g_string_append_printf(dot,
				       " class=paused color=\"" PAUSED_COLOUR "\" penwidth=%.1f",
				       1.2 + 3 * paused);
	if (bundle->drops)
		g_string_append_printf(dot, " label=\" %llu drops\"%s", bundle->drops,
				       paused > 0 ? "" : " penwidth=2 color=\"" DROPS_COLOUR "\"");
	if (bundle->down)
		g_string_append(dot, " style=dashed");
	append_tooltip(dot, scenario, bundle);
	g_string_append(dot, "]\n");
}

static void append_ranks(GString *dot, const struct scenario *scenario, const GArray *boxes)
{
	for (u32 tier = 0; tier < RANKED_TIERS; tier++) {
		g_string_append(dot, "{rank=same");
		for (u32 i = 0; i < boxes->len; i++)
			if (scenario->nodes[g_array_index(boxes, struct box, i).node].tier == tier)
				g_string_append_printf(dot, " n%u", i);
		g_string_append(dot, "}\n");
	}
}

static void append_key(GString *page, bool is_folded)
{
	html(page, "<p class=key>"
	     "<span><i style=\"background:" PAUSED_COLOUR "\"></i>"
	     "pauses, pointing at the sender; thicker is longer</span>"
	     "<span><i style=\"background:" ORIGIN_COLOUR "\"></i>where pauses began</span>"
	     "<span><i style=\"background:" FINDING_FILL ";height:1em\"></i>a finding</span>"
	     "<span><i style=\"background:" DROPS_COLOUR "\"></i>drops</span>"
	     "<span>A dashed link is down. Point at a link for its ports.%s</span></p>\n",
	     is_folded ? " A dashed box holds several nodes, and shows the worst of them." : "");
}

void report_fabric(GString *page, const struct snapshot *snapshot,
		   const struct diagnosis *diagnosis)
{
	static const char *const graphviz[] = { "dot", "-Tsvg", NULL };
	const struct scenario *scenario = snapshot->scenario;
	g_autoptr(GString) dot = g_string_new("digraph fabric {\n"
		"graph [nodesep=0.12 ranksep=0.7 tooltip=\" \"]\n"
		"node [shape=box width=0.4 height=0.3 fontname=sans fontsize=11 tooltip=\" \"]\n"
		"edge [arrowsize=0.6 fontname=sans fontsize=10 color=\"" QUIET_COLOUR "\" "
		"fontcolor=\"" DROPS_COLOUR "\"]\n");
	g_auto(GStrv) pictures = NULL;

	AUTO_FREE(outline) outline = outline_new(snapshot, diagnosis);

	for (u32 i = 0; i < outline->boxes->len; i++)
		append_box(dot, scenario, &g_array_index(outline->boxes, struct box, i), i);
	append_ranks(dot, scenario, outline->boxes);
	for (u32 i = 0; i < outline->bundles->len; i++)
		append_bundle(dot, scenario, &g_array_index(outline->bundles, struct bundle, i));
	g_string_append(dot, "}\n");

	html(page, "<section id=fabric><h2>Fabric</h2>\n");
	pictures = draw_with(graphviz, dot, page);
	if (pictures && pictures[0]) {
		g_string_append_printf(page, "<figure>%s</figure>\n", pictures[0]);
		append_key(page, outline->boxes->len < scenario->n_nodes);
	}
	html(page, "</section>\n");
}
