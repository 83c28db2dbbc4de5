// SPDX-License-Identifier: GPL-2.0
/*
 * ns-3 traffic. A flow file is a count, then rows in one of three dialects:
 *
 *	HPCC, SimAI	SRC DST PRIORITY PORT BYTES START
 *	ConWeave	SRC DST PRIORITY BYTES START
 *	ns3-rdma	SRC DST PRIORITY PACKETS START END
 *
 * A distribution is rows of BYTES PERCENT.
 */

#include "rows.h"
#include "scenario/sizes.h"

#define MAX_FILE_FLOWS		1000000
#define MAX_POINTS		100000
#define DEFAULT_PACKET_BYTES	1000
#define ROCE_PRIO		3
/* What a distribution alone runs as: about this many flows a host, at 100G. */
#define DEFAULT_LOAD_PERCENT	30
#define DEFAULT_ARRIVALS	50
#define BYTES_PER_NS_AT_100G	12.5

struct flow_file {
	struct import *import;
	struct rows rows;
	u32 columns;
	bool counts_packets;
	u32 last_host;
	struct doc *lists[TC_LOSSLESS_PRIOS];
};

/* Every priority is lossless in ns-3. Priority 3 gets DSCP 26, and the others follow suit. */
static void make_lossless(struct import *import, struct doc *job, u32 prio)
{
	struct doc *override = import_add_item(import, "overrides", job->line);
	u32 dscp = 8 * prio + 2;

	doc_add_number(job, "dscp", UNIT_COUNT, dscp);
	doc_add_text(override, "where", "all");
	doc_add_text(override, "dscp-prio", "%u:%u", dscp, prio);
	doc_add_text(override, "prio-pfc", "%u:on", prio);
}

static struct doc *list_for(struct flow_file *f, u32 prio)
{
	struct doc *job;

	if (f->lists[prio])
		return f->lists[prio];
	job = import_add_item(f->import, "traffic", f->rows.line);
	doc_add_text(job, "name", "priority-%u", prio);
	if (prio != ROCE_PRIO)
		make_lossless(f->import, job, prio);
	f->lists[prio] = doc_add(job, "flows", DOC_LIST);
	return f->lists[prio];
}

/* The oldest dialect has a time, or too big a number, where HPCC's has bytes and a port. */
static void choose_dialect(struct flow_file *f)
{
	char **words = f->rows.words;

	f->columns = f->rows.n;
	f->counts_packets = f->columns == 6 &&
			    (strchr(words[4], '.') || g_ascii_strtod(words[3], NULL) > G_MAXUINT16);
	if (f->columns == 5)
		doc_add_text(f->import->doc, "fct-format", "conweave");
}

static void add_timed_flow(struct flow_file *f, struct doc *list, u32 src, u32 dst)
{
	u64 packet = f->import->packet_bytes ?: DEFAULT_PACKET_BYTES;
	u64 packets = row_number(&f->rows, 3, "", "the number of packets",
				 RANGE(UNIT_COUNT, 1, MAX_FLOW_BYTES / packet));
	u64 start = row_number(&f->rows, 4, "s", "the start", TIME_RANGE);
	u64 end = row_number(&f->rows, 5, "s", "the end", RANGE(UNIT_TIME, start + 1, MAX_TIME));
	struct doc *flow = doc_append(list, NULL, doc_new(DOC_MAP, list->file, f->rows.line));

	doc_add_text(flow, "from", "h%u", src);
	doc_add_text(flow, "to", "h%u", dst);
	doc_add_number(flow, "size", UNIT_SIZE, packets * packet);
	doc_add_number(flow, "start", UNIT_TIME, start);
	doc_add_number(flow, "duration", UNIT_TIME, end - start);
}

static void add_sized_flow(struct flow_file *f, struct doc *list, u32 src, u32 dst)
{
	const struct rows *rows = &f->rows;
	u64 bytes = row_number(rows, f->columns - 2, "", "the size",
			       RANGE(UNIT_COUNT, 1, MAX_FLOW_BYTES));
	u64 start = row_number(rows, f->columns - 1, "s", "the start", TIME_RANGE);
	char label[16] = "";

	if (f->columns == 6)
		g_snprintf(label, sizeof(label), " %llu",
			   row_number(rows, 3, "", "the port", RANGE(UNIT_COUNT, 0, G_MAXUINT16)));
	doc_add_text(list, NULL, "h%u h%u %llu %s%s", src, dst, bytes, UNIT_TEXT(UNIT_TIME, start),
		     label)->line = rows->line;
}

static void read_flow(struct flow_file *f)
{
	const struct range ids = { UNIT_COUNT, 0, MAX_HOSTS + MAX_SWITCHES };
	const struct rows *rows = &f->rows;
	u32 src, dst, prio;

	if (!f->columns)
		choose_dialect(f);
	if (rows->n != 5 && rows->n != 6)
		row_fail(rows, "a flow is SRC DST PRIORITY [PORT] BYTES START");
	if (rows->n != f->columns)
		row_fail(rows, "this flow has %u columns, and the first has %u", rows->n,
			 f->columns);
	src = row_number(rows, 0, "", "the source", &ids);
	dst = row_number(rows, 1, "", "the destination", &ids);
	prio = row_number(rows, 2, "", "the priority", RANGE(UNIT_COUNT, 0, TC_LOSSLESS_PRIOS - 1));
	f->last_host = MAX(f->last_host, MAX(src, dst));
	if (f->counts_packets)
		add_timed_flow(f, list_for(f, prio), src, dst);
	else
		add_sized_flow(f, list_for(f, prio), src, dst);
}

void import_ns3_flows(struct import *import)
{
	struct flow_file f = { .import = import, .rows = rows_of(import->input, import->error) };
	struct rows *rows = &f.rows;
	u32 count;

	doc_free(doc_take(import->doc, "traffic"));
	rows_first_numeric(rows);
	count = row_number(rows, 0, "", "the number of flows",
			   RANGE(UNIT_COUNT, 1, MAX_FILE_FLOWS));
	for (u32 n = 0; n < count && !*import->error; n++) {
		if (rows_next(rows) && row_is_numeric(rows))
			read_flow(&f);
		else
			row_fail(rows, "the flows end after %u of the %u that the header counts", n,
				 count);
	}
	if (rows_next(rows) && row_is_numeric(rows))
		import_note(import, rows->line,
			    "flows past the %u that the header counts are left out", count);
	rows_clear(rows);
	import_default_star(import, f.last_host + 1);
}

struct doc *distribution_read(const struct input *input, GError **error)
{
	const struct range percent = { UNIT_FRACTION, 0, 100 * TC_LOSSLESS_ONE };
	g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(u64));
	struct doc *points = doc_new(DOC_LIST, input->file, 1);
	AUTO_ROWS rows = rows_of(input, error);
	u64 share = 0;

	for (bool more = rows_first_numeric(&rows); more; more = rows_next(&rows)) {
		struct doc *point = doc_append(points, NULL,
					       doc_new(DOC_LIST, input->file, rows.line));

		if (rows.n != 2)
			row_fail(&rows, "a point of a distribution is BYTES CUMULATIVE_PERCENT");
		if (doc_length(points) > MAX_POINTS)
			row_fail(&rows, "more than the limit of %d points", MAX_POINTS);
		if (rows.n == 2 && g_str_has_suffix(rows.words[1], "%"))
			*strrchr(rows.words[1], '%') = '\0';
		doc_add_number(point, NULL, UNIT_COUNT,
			       row_number(&rows, 0, "", "the size",
					  RANGE(UNIT_SIZE, 0, MAX_FLOW_BYTES)));
		share = row_number(&rows, 1, "", "the percentage", &percent);
		g_array_append_val(shares, share);
	}
	/* Some simulators' files run from 0 to 1. */
	for (u32 i = 0; i < shares->len; i++)
		doc_add_number(doc_item(points, i), NULL, UNIT_FRACTION,
			       g_array_index(shares, u64, i) *
				       (share == TC_LOSSLESS_ONE ? 100 : 1));
	return points;
}

void import_distribution(struct import *import)
{
	AUTO_FREE(doc) points = distribution_read(import->input, import->error);
	g_autoptr(GArray) sizes = sizes_read(points, import->error);
	double gap_ns;
	struct doc *job;

	if (!sizes)
		return;
	json_object_set_new(import->summary, "points", json_integer(doc_length(points)));
	json_object_set_new(import->summary, "mean_bytes", json_real(sizes_mean(sizes)));
	gap_ns = sizes_mean(sizes) / (BYTES_PER_NS_AT_100G * DEFAULT_LOAD_PERCENT / 100);

	import_default_star(import, DEFAULT_HOSTS);
	doc_free(doc_take(import->doc, "traffic"));
	job = import_add_item(import, "traffic", 0);
	doc_add_text(job, "pattern", "poisson");
	doc_add_text(job, "load", "%d%%", DEFAULT_LOAD_PERCENT);
	doc_add_text(job, "duration", "%.0fus", MAX(1, DEFAULT_ARRIVALS * gap_ns / 1000));
	doc_put(job, "sizes", g_steal_pointer(&points));
}
