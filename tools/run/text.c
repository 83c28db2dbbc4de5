// SPDX-License-Identifier: GPL-2.0

#include <glib.h>
#include <stdbool.h>

#include "rehearse/rehearse.h"
#include "text.h"

/* A run with more flows than this shows only their spread. */
#define LISTED_FLOWS 16

#define number(object, key)	json_figure(object, key)
#define text(object, key)	json_text(object, key)

static struct figure scaled(double value, const char *const *units)
{
	struct figure figure;

	while (value >= 999.95 && units[1]) {
		value /= 1000;
		units++;
	}
	g_snprintf(figure.text, sizeof(figure.text), "%.4g %s", value, *units);
	return figure;
}

struct figure figure_rate(double bits_a_second)
{
	static const char *const units[] = { "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s", "Pb/s", NULL };

	return scaled(bits_a_second, units);
}

struct figure figure_size(double bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB", NULL };

	return scaled(bytes, units);
}

struct figure figure_time(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };

	return scaled(ns, units);
}

struct figure figure_named(const char *name, double value)
{
	g_autofree char *path = g_strconcat(name, ".", NULL);
	struct figure figure;

	if (strstr(path, "_bps."))
		return figure_rate(value);
	if (strstr(path, "_ns."))
		return figure_time(value);
	if (g_str_has_suffix(name, "bytes") || g_str_has_suffix(name, "_peak"))
		return figure_size(value);
	g_snprintf(figure.text, sizeof(figure.text), value >= 1000 ? "%.0f" : "%.4g", value);
	return figure;
}

char *printable(const char *text)
{
	GString *copy = g_string_new(NULL);

	for (const char *at = text; at && *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		g_string_append_unichar(copy, g_unichar_isprint(c) ? c : 0xfffd);
	}
	return g_string_free(copy, FALSE);
}

void append_padded(GString *out, const char *text, int columns)
{
	int spaces = columns - (int)g_utf8_strlen(text, -1);

	g_string_append_printf(out, "%s%*s", text, MAX(spaces, 0), "");
}

static void print_count(FILE *out, double count, const char *one, const char *many)
{
	fprintf(out, "%.0f %s", count, count == 1 ? one : many);
}

static void print_heading(const json_t *result, FILE *out)
{
	const json_t *fabric = json_object_get(result, "fabric");
	g_autofree char *name = printable(text(result, "scenario"));

	fprintf(out, "%s: ", *name ? name : "scenario");
	print_count(out, number(fabric, "hosts"), "host, ", "hosts, ");
	print_count(out, number(fabric, "switches"), "switch, ", "switches, ");
	fprintf(out, "%s engine, seed %.0f\n", text(result, "engine"), number(result, "seed"));
}

static void print_spreads(const json_t *job, FILE *out)
{
	const json_t *goodput = json_object_get(job, "flow_goodput_bps");
	const json_t *slowdown = json_object_get(job, "slowdown");
	const json_t *fct = json_object_get(job, "fct_ns");

	if (goodput && number(job, "flow_count") > 1)
		fprintf(out, "  each flow    %s to %s; fairness (Jain) %.3f\n",
			figure_rate(number(goodput, "min")).text,
			figure_rate(number(goodput, "max")).text, number(job, "jain"));
	if (!fct || json_object_get(job, "lost_bytes"))
		return;
	fprintf(out, "  completion   median %s, p99 %s, longest %s\n",
		figure_time(number(fct, "p50")).text, figure_time(number(fct, "p99")).text,
		figure_time(number(fct, "max")).text);
	fprintf(out, "  slowdown     median %.2f, p99 %.2f (1 is a flow alone on the fabric)\n",
		number(slowdown, "p50"), number(slowdown, "p99"));
}

static void print_job(const json_t *job, FILE *out)
{
	const json_t *queue = json_object_get(job, "queue_bytes");
	g_autofree char *name = printable(text(job, "name"));

	fprintf(out, "\nJob %s: ", name);
	print_count(out, number(job, "flow_count"), "flow", "flows");
	fprintf(out, " (%s), %s in %s\n", text(job, "op"), figure_size(number(job, "bytes")).text,
		figure_time(number(job, "duration_ns")).text);
	fprintf(out, "  goodput      %s\n", figure_rate(number(job, "goodput_bps")).text);
	if (json_object_get(job, "busbw_bps"))
		fprintf(out, "  collective   bus bandwidth %s a host, algorithm bandwidth %s\n",
			figure_rate(number(job, "busbw_bps")).text,
			figure_rate(number(job, "algbw_bps")).text);
	print_spreads(job, out);
	if (queue)
		fprintf(out, "  queue        median %s, p95 %s, before the receiver\n",
			figure_size(number(queue, "p50")).text, figure_size(number(queue, "p95")).text);
	if (json_object_get(job, "lost_bytes"))
		fprintf(out, "  lost         %s\n", figure_size(number(job, "lost_bytes")).text);
}

static void print_flows(const json_t *flows, FILE *out)
{
	const json_t *flow;
	size_t i;

	if (json_array_size(flows) < 2 || json_array_size(flows) > LISTED_FLOWS)
		return;
	fputs("\nFlows\n", out);
	json_array_foreach(flows, i, flow) {
		g_autofree char *ends = g_strconcat(text(flow, "src"), " > ", text(flow, "dst"), NULL);
		bool done = !strcmp(text(flow, "status"), "done");

		fprintf(out, "  %-12s %9s in %9s  %11s%s%s\n", ends,
			figure_size(number(flow, "bytes")).text,
			figure_time(number(flow, "fct_ns")).text,
			figure_rate(number(flow, "goodput_bps")).text, done ? "" : "  ",
			done ? "" : text(flow, "status"));
	}
}

static void print_pauses(const json_t *result, FILE *out)
{
	const char *separator = " (";
	const json_t *priority;
	size_t i;

	fprintf(out, "  PFC pauses   %.0f", number(json_object_get(result, "summary"), "pfc_xoff"));
	json_array_foreach(json_object_get(result, "priorities"), i, priority) {
		if (!number(priority, "pfc_xoff"))
			continue;
		fprintf(out, "%s%.0f on priority %zu", separator, number(priority, "pfc_xoff"), i);
		separator = ", ";
	}
	fputs(*separator == ',' ? ")\n" : "\n", out);
}

static void print_fabric(const json_t *result, FILE *out)
{
	const json_t *summary = json_object_get(result, "summary");

	fprintf(out, "\nFabric\n  drops        %.0f", number(summary, "drops"));
	if (number(summary, "drops"))
		fprintf(out, " (%.0f on lossless priorities)", number(summary, "lossless_drops"));
	fprintf(out, "\n  retransmits  %.0f\n", number(summary, "retransmits"));
	if (number(summary, "trimmed"))
		fprintf(out, "  trimmed      %.0f\n", number(summary, "trimmed"));
	if (number(summary, "reordered"))
		fprintf(out, "  reordered    %.0f, at most %.0f packets early\n",
			number(summary, "reordered"), number(summary, "reorder_depth"));
	print_pauses(result, out);
	fprintf(out, "  ECN marks    %.0f, answered by %.0f CNPs\n", number(summary, "ecn_marked"),
		number(summary, "cnp_sent"));
	fprintf(out, "  peak queue   %s\n  watchdog     ",
		figure_size(number(summary, "queue_peak")).text);
	print_count(out, number(summary, "watchdog_events"), "event", "events");
	if (number(summary, "disabled_ports")) {
		fputs(", ", out);
		print_count(out, number(summary, "disabled_ports"), "port shut", "ports shut");
	}
	fputc('\n', out);
}

static void print_command(const json_t *command, FILE *out)
{
	const char *output = text(command, "output");

	fprintf(out, "\n%s$ %s\n%s%s", text(command, "node"), text(command, "command"), output,
		!*output || g_str_has_suffix(output, "\n") ? "" : "\n");
}

void print_verdicts(const json_t *verdicts, const char *indent, FILE *out)
{
	const json_t *verdict;
	size_t i;

	json_array_foreach(verdicts, i, verdict) {
		g_autofree char *shown = printable(text(verdict, "text"));

		fprintf(out, "%s%-6s %s (it is %.6g)\n", indent,
			json_is_true(json_object_get(verdict, "holds")) ? "ok" : "FAILED", shown,
			number(verdict, "value"));
	}
}

static void print_assertions(const json_t *assertions, FILE *out)
{
	if (json_array_size(assertions))
		fputs("\nAssertions\n", out);
	print_verdicts(assertions, "  ", out);
}

void print_table(const GPtrArray *rows, FILE *out)
{
	guint columns = ((GPtrArray *)rows->pdata[0])->len;
	g_autofree long *widths = g_new0(long, columns);
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint r = 0; r < rows->len; r++)
		for (guint c = 0; c < columns; c++)
			widths[c] = MAX(widths[c],
					g_utf8_strlen(((GPtrArray *)rows->pdata[r])->pdata[c], -1));
	for (guint r = 0; r < rows->len; r++) {
		g_string_truncate(line, 0);
		for (guint c = 0; c < columns; c++)
			append_padded(line, ((GPtrArray *)rows->pdata[r])->pdata[c], (int)widths[c] + 2);
		fprintf(out, "%s\n", g_strchomp(line->str));
	}
}

void result_print(const json_t *result, FILE *out)
{
	const json_t *item;
	size_t i;

	print_heading(result, out);
	json_array_foreach(json_object_get(result, "commands"), i, item)
		print_command(item, out);
	json_array_foreach(json_object_get(result, "jobs"), i, item)
		print_job(item, out);
	print_flows(json_object_get(result, "flows"), out);
	print_fabric(result, out);
	stages_print(json_object_get(result, "stages"), out);
	print_assertions(json_object_get(result, "assertions"), out);
}
