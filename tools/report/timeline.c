// SPDX-License-Identifier: GPL-2.0
/* Plots over time, of the few series that have most to show. */

#include "plot.h"
#include "run/text.h"
#include "sections.h"
#include "telemetry/ledger.h"

/* About one for each pixel. */
#define SLOTS		480
#define QUEUE_LINES	6

struct record {
	u64 time, span;
	u64 values[MAX_FIELDS];
};

struct timeline {
	struct ledger *ledger;
	GPtrArray *histories;		/* each series' GArray of struct record */
	GPtrArray *plots;
	GArray *marks;
	double from, to;		/* nanoseconds */
};

static void remember(struct series *series, void *data)
{
	struct record record = { .time = series->time, .span = series->span };
	struct timeline *timeline = data;

	if (!series->data) {
		series->data = g_array_new(FALSE, FALSE, sizeof(record));
		g_ptr_array_add(timeline->histories, series->data);
	}
	memcpy(record.values, series->latest, sizeof(record.values));
	g_array_append_val(series->data, record);
}

/* In slots, with a fraction. */
static double position(const struct timeline *t, u64 time)
{
	return CLAMP(((double)time - t->from) / (t->to - t->from), 0, 1) * SLOTS;
}

/* Shares a count among the slots that its record covers, as a rate. */
static void spread(const struct timeline *t, double *slots, const struct record *record,
		   double count)
{
	double start = position(t, record->time - record->span), end = position(t, record->time);
	double per_second = count * 1e9 * SLOTS / (t->to - t->from);

	if (end <= start)
		slots[MIN((int)end, SLOTS - 1)] += per_second;
	for (int i = (int)start; i < end && end > start; i++)
		slots[i] += per_second * (MIN(i + 1, end) - MAX(i, start)) / (end - start);
}

/* A slot with several readings shows the highest. */
static void hold(const struct timeline *t, double *slots, u64 from, u64 to, u64 level)
{
	int first = MIN((int)position(t, from), SLOTS - 1);

	for (int i = first; i == first || i < (int)position(t, to); i++)
		slots[i] = MAX(slots[i], (double)level);
}

/* A reading stands for the time since the sample before, and until the next that differs. */
static void fill(const struct timeline *t, double *slots, const struct series *series, int field)
{
	const GArray *history = series->data;
	const struct record *records = (const struct record *)history->data;
	bool is_depth = series->type == RECORD_QUEUE && field == QUEUE_DEPTH;

	for (guint i = 0; i < history->len; i++) {
		const struct record *record = &records[i];
		const struct record *next = i + 1 < history->len ? record + 1 : NULL;
		u64 start = record->time - record->span, value = record->values[field];
		u64 peak = record->values[QUEUE_PEAK];

		if (!record_layouts[series->type].fields[field].is_gauge) {
			spread(t, slots, record, (double)value);
			continue;
		}
		hold(t, slots, start, next ? next->time - next->span : (u64)t->to, value);
		/* A new peak is known exactly, even if it came between two samples. */
		if (is_depth && peak > (i ? record[-1].values[QUEUE_PEAK] : 0))
			hold(t, slots, start, record->time, peak);
	}
}

static void add_line(const struct timeline *t, struct plot *plot, char *name,
		     const struct series *series, int field, double scale)
{
	GArray *points = plot_add_line(plot, name);
	double slots[SLOTS] = {};

	fill(t, slots, series, field);
	for (int i = 0; i < SLOTS; i++) {
		struct point point = { (t->from + (t->to - t->from) * (i + 0.5) / SLOTS) / 1e9,
				       slots[i] * scale };

		if (!i || i == SLOTS - 1 || slots[i] != slots[i - 1] || slots[i] != slots[i + 1])
			g_array_append_val(points, point);
	}
}

static struct plot *add_plot(const struct timeline *t, const char *id, const char *title,
			     const char *unit)
{
	return plots_add(t->plots, &(struct plot){
		.id = id, .title = title, .x_unit = "s", .y_unit = unit,
		.from = t->from / 1e9, .to = t->to / 1e9, .marks = t->marks,
	});
}

/* Only a switch marks, drops or charges, so its queues come before the hosts' own. */
static double depth(const struct ledger *ledger, const struct series *queue)
{
	const u64 *total = queue->total;

	return (double)total[QUEUE_PEAK] * (total[QUEUE_MARKED] + total[QUEUE_DROPS] ? 1e3 : 1);
}

static double load(const struct ledger *ledger, const struct series *series)
{
	return (double)series->total[series->type == RECORD_JOB ? JOB_BYTES : QUEUE_BYTES];
}

static double paused(const struct ledger *ledger, const struct series *queue)
{
	return (double)queue->total[QUEUE_PAUSED_NS];
}

/* One whose rate never moved is the idle end of a connection, or met no congestion. */
static double changes(const struct ledger *ledger, const struct series *qp)
{
	return (double)qp->records - 1;
}

static const struct chart {
	const char *id, *title, *unit;
	enum record_type type;
	int field;
	double scale;
	double (*score)(const struct ledger *ledger, const struct series *series);
	u32 lines;
} charts[] = {
	{ "plot-queue", "Depth of the deepest queues", "B", RECORD_QUEUE, QUEUE_DEPTH, 1,
	  depth, QUEUE_LINES },
	{ "plot-rate", "Rate of the busiest queues", "b/s", RECORD_QUEUE, QUEUE_BYTES, 8,
	  load, QUEUE_LINES },
	{ "plot-pause", "Share of the time spent paused", "%", RECORD_QUEUE, QUEUE_PAUSED_NS, 1e-7,
	  paused, QUEUE_LINES },
	{ "plot-qp", "Rate that congestion control allows", "b/s", RECORD_QP, QP_RATE, 1,
	  changes, MAX_LINES },
	{ "plot-goodput", "Goodput of each job", "b/s", RECORD_JOB, JOB_BYTES, 8, load, MAX_LINES },
};

static void add_chart(const struct timeline *t, const struct chart *chart)
{
	g_autoptr(GPtrArray) top = ledger_top(t->ledger, chart->type, chart->lines, chart->score);
	struct plot *plot = add_plot(t, chart->id, chart->title, chart->unit);

	for (guint i = 0; i < top->len; i++)
		add_line(t, plot, series_title(top->pdata[i]), top->pdata[i], chart->field,
			 chart->scale);
}

static void add_events(const struct timeline *t)
{
	static const char *const names[] = {
		[FABRIC_DROPS] = "drops",
		[FABRIC_XOFF] = "XOFF frames",
		[FABRIC_MARKED] = "ECN marks",
		[FABRIC_CNPS] = "CNPs",
		[FABRIC_RETRANSMITS] = "retransmits",
	};
	const struct series *fabric = t->ledger->series[RECORD_FABRIC]->pdata[0];
	struct plot *plot = add_plot(t, "plot-events", "Events in the whole fabric", "/s");

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (fabric->total[i])
			add_line(t, plot, g_strdup(names[i]), fabric, (int)i, 1);
}

static void find_times(struct timeline *t, const json_t *result)
{
	const json_t *item;
	size_t i;

	t->to = (double)t->ledger->time;
	t->from = json_array_size(json_object_get(result, "commands")) ? 0 : t->to;
	json_array_foreach(json_object_get(result, "flows"), i, item)
		t->from = MIN(t->from, json_figure(item, "start_ns"));
	if (t->from >= t->to)
		t->from = 0;
	json_array_foreach(json_object_get(result, "stages"), i, item) {
		double start = json_figure(item, "start_ns");

		if (start > t->from && start < t->to) {
			start /= 1e9;
			g_array_append_val(t->marks, start);
		}
	}
}

bool report_timeline(GString *page, const char *telemetry, const json_t *result, GError **error)
{
	g_autoptr(GPtrArray) histories = g_ptr_array_new_full(0, (GDestroyNotify)g_array_unref);
	g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(double));
	g_autoptr(GPtrArray) plots = plots_new();

	AUTO_FREE(ledger) ledger = ledger_new(telemetry);
	struct timeline t = {
		.ledger = ledger, .histories = histories, .plots = plots, .marks = marks
	};

	if (!ledger_read(ledger, remember, &t, error))
		return false;
	find_times(&t, result);
	for (size_t i = 0; ledger->time && i < G_N_ELEMENTS(charts); i++)
		add_chart(&t, &charts[i]);
	if (ledger->time)
		add_events(&t);

	html(page, "<h2>Over time</h2>\n<p class=aside>From %llu samples; <code>--interval</code> "
	     "takes more. What never happened has no plot.%s</p>\n", ledger->samples,
	     marks->len ? " An upright grey line is the start of a stage." : "");
	plots_draw(plots, page);
	return true;
}
