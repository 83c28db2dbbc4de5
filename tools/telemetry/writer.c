// SPDX-License-Identifier: GPL-2.0

#include <stdlib.h>
#include <string.h>

#include "writer.h"

struct source *source_new(const struct writer *writer, enum record_type type, json_t *labels)
{
	struct source *source = g_new0(struct source, 1);
	char *members = json_dumps(labels, JSON_COMPACT | JSON_EMBED);

	source->type = type;
	source->labels = g_strconcat(json_object_size(labels) ? "," : "", members, NULL);
	source->since = writer->last;
	free(members);
	json_decref(labels);
	return source;
}

void source_free(void *data)
{
	struct source *source = data;

	if (source)
		g_free(source->labels);
	g_free(source);
}

void writer_init(struct writer *writer, FILE *out)
{
	*writer = (struct writer){ .out = out, .line = g_string_new(NULL) };
	for (int type = 0; type < RECORD_TYPES; type++)
		writer->changed[type] = g_ptr_array_new();
}

void writer_clear(struct writer *writer)
{
	for (int type = 0; type < RECORD_TYPES; type++)
		g_ptr_array_unref(writer->changed[type]);
	g_string_free(writer->line, TRUE);
}

void writer_offer(struct writer *writer, struct source *source, u64 time)
{
	if (memcmp(source->now, source->written, sizeof(source->now)))
		g_ptr_array_add(writer->changed[source->type], source);
	else
		source->since = time;
}

/* A counter that has gone back belongs to a qdisc or device that was made anew. */
static u64 increase(const struct source *source, int field)
{
	u64 now = source->now[field], before = source->written[field];

	return now < before ? now : now - before;
}

/* Loss matters more than pauses, pauses more than marks, and marks more than load. */
static double urgency(const struct source *s)
{
	switch (s->type) {
	case RECORD_QUEUE:
		return 1e30 * (double)(increase(s, QUEUE_DROPS) + increase(s, QUEUE_RX_DROPS) +
				       increase(s, QUEUE_HEADROOM_DROPS) +
				       increase(s, QUEUE_WATCHDOG)) +
		       1e15 * (double)(increase(s, QUEUE_PAUSED_NS) + increase(s, QUEUE_MARKED)) +
		       (double)(s->now[QUEUE_DEPTH] + s->now[QUEUE_PEAK]);
	case RECORD_NIC:
		return 1e15 * (double)increase(s, NIC_RETRANSMITS) +
		       (double)(increase(s, NIC_CNP_SENT) + increase(s, NIC_CNP_HANDLED));
	case RECORD_QP:
		return -(double)s->now[QP_RATE];
	default:
		return (double)increase(s, 0);
	}
}

static int worst_first(const void *a, const void *b)
{
	double left = urgency(*(struct source *const *)a);
	double right = urgency(*(struct source *const *)b);

	return (left < right) - (left > right);
}

static void append_member(GString *line, const char *name, u64 value)
{
	char digits[24], *first = digits + sizeof(digits);

	/* By hand: printf() would take most of a sample's time. */
	do {
		*--first = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	g_string_append(line, ",\"");
	g_string_append(line, name);
	g_string_append(line, "\":");
	g_string_append_len(line, first, digits + sizeof(digits) - first);
}

static void write_record(struct writer *writer, struct source *source, u64 time)
{
	const struct record_layout *layout = &record_layouts[source->type];
	GString *line = g_string_assign(writer->line, "{\"type\":\"");

	g_string_append_c(g_string_append(line, layout->type), '"');
	append_member(line, "t_ns", time);
	append_member(line, "dt_ns", time - source->since);
	g_string_append(line, source->labels);
	for (int i = 0; layout->fields[i].name; i++) {
		if (layout->fields[i].is_gauge)
			append_member(line, layout->fields[i].name, source->now[i]);
		else if (increase(source, i))
			append_member(line, layout->fields[i].name, increase(source, i));
		source->written[i] = source->now[i];
	}
	g_string_append(line, "}\n");
	fwrite(line->str, 1, line->len, writer->out);
	source->since = time;
}

bool writer_flush(struct writer *writer, struct source *fabric, u64 time, u32 top)
{
	fabric->now[FABRIC_OMITTED] = 0;
	for (int type = 0; type < RECORD_TYPES; type++) {
		GPtrArray *changed = writer->changed[type];
		u32 n = top ? MIN(top, changed->len) : changed->len;

		if (n < changed->len)
			g_ptr_array_sort(changed, worst_first);
		for (u32 i = 0; i < n; i++)
			write_record(writer, changed->pdata[i], time);
		fabric->now[FABRIC_OMITTED] += changed->len - n;
		g_ptr_array_set_size(changed, 0);
	}
	write_record(writer, fabric, time);
	writer->last = time;
	return !fflush(writer->out) && !ferror(writer->out);
}
