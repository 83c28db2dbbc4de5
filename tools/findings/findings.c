// SPDX-License-Identifier: GPL-2.0

#include "fabric/nic.h"
#include "findings.h"

/* Text shows no more than these. JSON has them all. */
#define LISTED_FINDINGS	20
#define LISTED_OF_A_KIND	3
#define LISTED_VICTIMS	12
#define LISTED_FIXES	8

static void finding_free(void *data)
{
	struct finding *finding = data;

	g_string_free(finding->message, TRUE);
	g_string_free(finding->fix, TRUE);
	g_clear_pointer(&finding->victims, g_array_unref);
	g_clear_pointer(&finding->cycle, g_array_unref);
	g_free(finding);
}

struct findings *findings_new(const struct scenario *scenario)
{
	struct findings *findings = g_new(struct findings, 1);

	findings->scenario = scenario;
	findings->list = g_ptr_array_new_with_free_func(finding_free);
	return findings;
}

void findings_free(struct findings *findings)
{
	g_ptr_array_unref(findings->list);
	g_free(findings);
}

struct finding *findings_add(struct findings *findings, const char *kind, u32 rank, u32 port,
			     const char *format, ...)
{
	struct finding *finding = g_new(struct finding, 1);
	va_list args;

	*finding = (struct finding){
		.kind = kind, .rank = rank, .port = port,
		.message = g_string_new(NULL), .fix = g_string_new(NULL),
	};
	va_start(args, format);
	g_string_vprintf(finding->message, format, args);
	va_end(args);
	g_ptr_array_add(findings->list, finding);
	return finding;
}

void finding_fix(struct finding *finding, const char *format, ...)
{
	va_list args;

	if (finding->fix->len)
		g_string_append_c(finding->fix, '\n');
	va_start(args, format);
	g_string_append_vprintf(finding->fix, format, args);
	va_end(args);
}

void finding_fix_on(const struct findings *findings, struct finding *finding, u32 node,
		    const char *format, ...)
{
	va_list args;

	finding_fix(finding, "rocelab exec %s -- ", findings->scenario->nodes[node].id);
	va_start(args, format);
	g_string_append_vprintf(finding->fix, format, args);
	va_end(args);
}

void finding_fix_tc(const struct findings *findings, struct finding *finding, u32 port,
		    const char *format, ...)
{
	const struct port *at = &findings->scenario->ports[port];
	va_list args;

	finding_fix_on(findings, finding, at->node, "tc qdisc change dev %s root lossless ",
		       at->ifname);
	va_start(args, format);
	g_string_append_vprintf(finding->fix, format, args);
	va_end(args);
}

void finding_fix_nic(const struct findings *findings, struct finding *finding, u32 node,
		     const char *file, const char *value)
{
	g_autofree char *device = nic_name(findings->scenario, node);

	finding_fix_on(findings, finding, node, "sh -c 'echo %s > /sys/class/infiniband/%s/cc/%s'",
		       value, device, file);
}

static int by_importance(const void *a, const void *b)
{
	const struct finding *left = *(struct finding **)a, *right = *(struct finding **)b;

	if (left->rank != right->rank)
		return left->rank < right->rank ? -1 : 1;
	return (left->weight < right->weight) - (left->weight > right->weight);
}

void findings_sort(struct findings *findings)
{
	g_ptr_array_sort(findings->list, by_importance);
}

json_t *place_json(const struct scenario *scenario, u32 port)
{
	return json_pack("{ss ss}", "node", scenario->nodes[scenario->ports[port].node].name,
			 "port", scenario->ports[port].name);
}

static json_t *finding_json(const struct scenario *scenario, const struct finding *finding)
{
	json_t *victims = finding->victims ? json_array() : NULL;
	json_t *cycle = finding->cycle ? json_array() : NULL;
	const struct port *port = &scenario->ports[finding->port];

	for (guint i = 0; victims && i < finding->victims->len; i++) {
		u32 node = g_array_index(finding->victims, u32, i);

		json_array_append_new(victims, json_string(scenario->nodes[node].name));
	}
	for (guint i = 0; cycle && i < finding->cycle->len; i++)
		json_array_append_new(cycle,
				      place_json(scenario, g_array_index(finding->cycle, u32, i)));
	return json_pack("{s:s, s:s, s:s, s:s, s:s, s:o*, s:o*}", "kind", finding->kind,
			 "node", scenario->nodes[port->node].name, "port", port->name,
			 "message", finding->message->str, "fix", finding->fix->str,
			 "victims", victims, "cycle", cycle);
}

json_t *findings_json(const struct findings *findings)
{
	json_t *list = json_array();

	for (guint i = 0; i < findings->list->len; i++)
		json_array_append_new(list,
				      finding_json(findings->scenario, findings->list->pdata[i]));
	return json_pack("{si so}", "version", FINDINGS_VERSION, "findings", list);
}

static void print_victims(const struct scenario *scenario, const GArray *victims, FILE *out)
{
	if (!victims || !victims->len)
		return;
	fputs("  victims:", out);
	for (guint i = 0; i < MIN(victims->len, LISTED_VICTIMS); i++)
		fprintf(out, " %s", scenario->nodes[g_array_index(victims, u32, i)].name);
	if (victims->len > LISTED_VICTIMS)
		fprintf(out, " and %u more", victims->len - LISTED_VICTIMS);
	fputc('\n', out);
}

static void print_fix(const GString *fix, FILE *out)
{
	g_auto(GStrv) lines = g_strsplit(fix->str, "\n", -1);
	guint n = g_strv_length(lines);

	for (guint i = 0; i < MIN(n, LISTED_FIXES); i++)
		fprintf(out, "  %-4s %s\n", i ? "" : "fix:", lines[i]);
	if (n > LISTED_FIXES)
		fprintf(out, "       # and %u more, which --json lists\n", n - LISTED_FIXES);
}

void findings_print(const struct findings *findings, FILE *out)
{
	const struct scenario *scenario = findings->scenario;
	guint n = findings->list->len, listed = 0, of_kind = 0;
	const char *kind = "";

	if (!n)
		fputs("No findings.\n", out);
	for (guint i = 0; i < n && listed < LISTED_FINDINGS; i++) {
		const struct finding *finding = findings->list->pdata[i];

		/* One mistake made on every switch must not crowd out the others. */
		of_kind = strcmp(finding->kind, kind) != 0 ? 1 : of_kind + 1;
		kind = finding->kind;
		if (of_kind > LISTED_OF_A_KIND)
			continue;
		listed++;
		fprintf(out, "%s%s at %s:%s\n  %s\n", i ? "\n" : "", finding->kind,
			PLACE(scenario, finding->port), finding->message->str);
		print_victims(scenario, finding->victims, out);
		print_fix(finding->fix, out);
	}
	if (n > listed)
		fprintf(out, "\nand %u more findings, which --json lists\n", n - listed);
}
