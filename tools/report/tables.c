// SPDX-License-Identifier: GPL-2.0
/* The parts of a report that are words and figures. */

#include "run/text.h"
#include "sections.h"

#define LISTED_ROWS	50
#define LISTED_FINDINGS	20
#define LISTED_OF_KIND	3
#define LISTED_FIXES	5
#define LISTED_VICTIMS	16

struct column {
	const char *title, *key, *member;
};

static struct figure cell(const json_t *object, const struct column *column)
{
	const json_t *value = json_object_get(object, column->key);

	if (column->member)
		value = json_object_get(value, column->member);
	return value ? figure_named(column->key, json_number_value(value)) : (struct figure){ "-" };
}

static void append_rest(GString *page, size_t n, size_t listed, const char *where)
{
	if (n > listed)
		html(page, "<p class=aside>And %zu more, which %s lists.</p>\n", n - listed, where);
}

static void append_messages(GString *page, const json_t *messages, const char *class)
{
	for (size_t i = 0; i < MIN(json_array_size(messages), LISTED_ROWS); i++)
		html(page, "<p class=%s>%s</p>\n", class,
		     json_string_value(json_array_get(messages, i)) ?: "");
	append_rest(page, json_array_size(messages), LISTED_ROWS, "result.json");
}

void report_summary(GString *page, const json_t *result)
{
	static const struct column tiles[] = {
		{ "goodput", "goodput_bps", NULL }, { "fairness (Jain)", "jain", NULL },
		{ "drops", "drops", NULL }, { "retransmits", "retransmits", NULL },
		{ "PFC pauses", "pfc_xoff", NULL }, { "ECN marks", "ecn_marked", NULL },
		{ "CNPs", "cnp_sent", NULL }, { "peak queue", "queue_peak", NULL },
		{ "watchdog events", "watchdog_events", NULL },
	};
	const json_t *fabric = json_object_get(result, "fabric");
	const json_t *summary = json_object_get(result, "summary");

	html(page, "<h1>%s</h1>\n<p>%s</p>\n", json_text(result, "scenario"),
	     json_text(result, "description"));
	html(page,
	     "<p class=aside>Hosts: %.0f. Switches: %.0f. Flows: %.0f, over %s. "
	     "Engine: %s. Seed: %.0f.</p>\n<div class=tiles id=summary>\n",
	     json_figure(fabric, "hosts"), json_figure(fabric, "switches"),
	     json_figure(summary, "flow_count"),
	     figure_time(json_figure(summary, "duration_ns")).text, json_text(result, "engine"),
	     json_figure(result, "seed"));
	for (size_t i = 0; i < G_N_ELEMENTS(tiles); i++)
		html(page, "<div><b>%s</b>%s</div>\n", cell(summary, &tiles[i]).text,
		     tiles[i].title);
	html(page, "</div>\n");
	append_messages(page, json_object_get(result, "failures"), "bad");
	append_messages(page, json_object_get(result, "notes"), "aside");
}

static void append_verdicts(GString *page, const json_t *verdicts)
{
	const json_t *verdict;
	size_t i;

	json_array_foreach(verdicts, i, verdict) {
		bool holds = json_is_true(json_object_get(verdict, "holds"));

		html(page, "<div><span class=%s>%s</span> <code>%s</code> (it is %.6g)</div>\n",
		     holds ? "good" : "bad", holds ? "ok" : "FAILED", json_text(verdict, "text"),
		     json_figure(verdict, "value"));
	}
}

static void append_stage_figures(GString *page, const json_t *figures)
{
	static const struct column columns[] = {
		{ .key = "goodput_bps" }, { .key = "drops" }, { .key = "pfc_xoff" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		html(page, "<td>%s", cell(json_object_get(figures, "summary"), &columns[i]).text);
	html(page, "<td class=left>");
	append_verdicts(page, json_object_get(figures, "criteria"));
}

static void append_stages(GString *page, const json_t *stages)
{
	const json_t *stage;
	size_t i;

	html(page, "<h2>Stages</h2>\n<table id=stages><tr><th>Stage<th>Start<th class=left>Status"
	     "<th>Goodput<th>Drops<th>Pauses<th class=left>Criteria\n");
	json_array_foreach(stages, i, stage) {
		const char *status = json_text(stage, "status");
		const char *otherwise = strcmp(status, "skipped") == 0 ? "aside" : "bad";

		html(page, "<tr><td>%s<td>%s<td class=\"left %s\">%s", json_text(stage, "name"),
		     figure_time(json_figure(stage, "start_ns")).text,
		     strcmp(status, "accepted") == 0 ? "good" : otherwise, status);
		append_stage_figures(page, stage);
		if (json_object_get(stage, "after_rollback")) {
			html(page, "<tr><td colspan=3 class=aside>after the rollback");
			append_stage_figures(page, json_object_get(stage, "after_rollback"));
		}
	}
	html(page, "</table>\n");
}

void report_verdicts(GString *page, const json_t *result)
{
	const json_t *assertions = json_object_get(result, "assertions");

	if (json_array_size(assertions)) {
		html(page, "<section id=assertions><h2>Assertions</h2>\n");
		append_verdicts(page, assertions);
		html(page, "</section>\n");
	}
	if (json_array_size(json_object_get(result, "stages")))
		append_stages(page, json_object_get(result, "stages"));
}

static void append_finding(GString *page, const struct scenario *scenario,
			   const struct finding *finding)
{
	g_auto(GStrv) fixes = g_strsplit(finding->fix->str, "\n", LISTED_FIXES + 1);
	const GArray *victims = finding->victims;

	html(page, "<li><span class=bad>%s</span> at <b>%s:%s</b><br>%s\n", finding->kind,
	     PLACE(scenario, finding->port), finding->message->str);
	for (guint i = 0; victims && i < MIN(victims->len, LISTED_VICTIMS); i++)
		html(page, i ? ", %s" : "<br>Victims: %s",
		     scenario->nodes[g_array_index(victims, u32, i)].name);
	if (victims && victims->len > LISTED_VICTIMS)
		html(page, " and %u more", victims->len - LISTED_VICTIMS);
	html(page, "<pre>");
	for (guint i = 0; fixes[i]; i++)
		html(page, "%s\n",
		     i < LISTED_FIXES ? fixes[i] : "# rocelab why --json lists the rest");
	html(page, "</pre>\n");
}

void report_findings(GString *page, const struct findings *findings)
{
	const GPtrArray *list = findings->list;
	guint listed = 0, of_kind = 0;
	const char *kind = "";

	html(page, "<section id=findings><h2>Findings</h2>\n");
	if (!list->len)
		html(page, "<p class=good>The counters show nothing wrong.</p>\n");
	html(page, "<ol>\n");
	/* One mistake made on every switch must not crowd out the others. */
	for (guint i = 0; i < list->len && listed < LISTED_FINDINGS; i++) {
		const struct finding *finding = list->pdata[i];

		of_kind = strcmp(finding->kind, kind) == 0 ? of_kind + 1 : 1;
		kind = finding->kind;
		if (of_kind > LISTED_OF_KIND)
			continue;
		append_finding(page, findings->scenario, finding);
		listed++;
	}
	html(page, "</ol>\n");
	append_rest(page, list->len, listed, "rocelab why --json");
	html(page, "</section>\n");
}

void report_jobs(GString *page, const json_t *result)
{
	static const struct column columns[] = {
		{ "Flows", "flow_count", NULL }, { "Unfinished", "unfinished", NULL },
		{ "Delivered", "bytes", NULL }, { "Goodput", "goodput_bps", NULL },
		{ "Fairness", "jain", NULL }, { "Median time", "fct_ns", "p50" },
		{ "p99 time", "fct_ns", "p99" }, { "p99 slowdown", "slowdown", "p99" },
	};
	const json_t *jobs = json_object_get(result, "jobs");

	if (!json_array_size(jobs))
		return;
	html(page, "<h2>Jobs</h2>\n<table id=jobs><tr><th>Job");
	for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
		html(page, "<th>%s", columns[c].title);
	for (size_t i = 0; i < MIN(json_array_size(jobs), LISTED_ROWS); i++) {
		html(page, "\n<tr><td>%s", json_text(json_array_get(jobs, i), "name"));
		for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
			html(page, "<td>%s", cell(json_array_get(jobs, i), &columns[c]).text);
	}
	html(page, "\n</table>\n");
	append_rest(page, json_array_size(jobs), LISTED_ROWS, "result.json");
}
