// SPDX-License-Identifier: GPL-2.0

#include <sys/ioctl.h>

#include "run/text.h"
#include "view.h"

#define DEFAULT_ROWS	36
#define FEWEST_ROWS	20
/* The heading, the tables' titles, the gaps, and a row for the cursor. */
#define FIXED_ROWS	9
#define JOB_ROWS	3
#define NAME_COLUMNS	24

#define HOME_AND_CLEAR	"\033[H\033[J"

/* What is wrong now comes first, then what has been wrong, then what is busy. */
static double trouble(const struct ledger *ledger, const struct series *queue)
{
	const u64 *total = queue->total;

	return 1e40 * series_rate(ledger, queue, QUEUE_DROPS) +
	       1e25 * series_rate(ledger, queue, QUEUE_PAUSED_NS) +
	       1e20 * (double)(total[QUEUE_DROPS] + total[QUEUE_RX_DROPS]) +
	       1e10 * (double)(total[QUEUE_PAUSE_RX] + total[QUEUE_PAUSE_TX] +
			       total[QUEUE_MARKED]) +
	       (double)total[QUEUE_BYTES];
}

static double slowness(const struct ledger *ledger, const struct series *qp)
{
	return qp->total[QP_RATE] ? 1 / (double)qp->total[QP_RATE] : 0;
}

static double delivered(const struct ledger *ledger, const struct series *job)
{
	return (double)job->total[JOB_BYTES] + 1e30 * (double)job->total[JOB_RUNNING];
}

static void append_name(GString *out, const struct series *series)
{
	g_autofree char *title = series_title(series);

	append_padded(out, title, NAME_COLUMNS);
}

static void append_heading(GString *out, const struct ledger *ledger)
{
	const struct series *fabric = ledger->series[RECORD_FABRIC]->pdata[0];
	const u64 *total = fabric->total;

	g_string_append_printf(out, "%s at %s (rates over the last %s)\n",
			       *ledger->scenario ? ledger->scenario : "fabric",
			       figure_time((double)ledger->time).text,
			       figure_time((double)fabric->span).text);
	g_string_append_printf(out,
			       "drops %llu, XOFF %llu, marks %llu, CNPs %llu, retransmits %llu\n",
			       total[FABRIC_DROPS], total[FABRIC_XOFF], total[FABRIC_MARKED],
			       total[FABRIC_CNPS], total[FABRIC_RETRANSMITS]);
}

static void append_queues(GString *out, const struct ledger *ledger, const GPtrArray *queues)
{
	g_string_append_printf(out, "\n%-*s %10s %8s %8s %6s %5s %6s %5s\n", NAME_COLUMNS, "QUEUE",
			       "RATE", "DEPTH", "PEAK", "PAUSED", "XOFF", "MARKS", "DROPS");
	for (guint i = 0; i < queues->len; i++) {
		const struct series *queue = queues->pdata[i];
		double rate = 8 * series_rate(ledger, queue, QUEUE_BYTES);
		const u64 *total = queue->total;

		append_name(out, queue);
		g_string_append_printf(out, " %10s %8s %8s %5.0f%% %5llu %6llu %5llu\n",
				       figure_rate(rate).text,
				       figure_size((double)total[QUEUE_DEPTH]).text,
				       figure_size((double)total[QUEUE_PEAK]).text,
				       series_rate(ledger, queue, QUEUE_PAUSED_NS) / 1e7,
				       total[QUEUE_PAUSE_RX], total[QUEUE_MARKED],
				       total[QUEUE_DROPS] + total[QUEUE_RX_DROPS]);
	}
}

static void append_qps(GString *out, const GPtrArray *qps)
{
	if (qps->len)
		g_string_append_printf(out, "\n%-*s %10s %8s\n", NAME_COLUMNS,
				       "SLOWEST QUEUE PAIRS", "ALLOWED", "ALPHA");
	for (guint i = 0; i < qps->len; i++) {
		const struct series *qp = qps->pdata[i];

		append_name(out, qp);
		g_string_append_printf(out, " %10s %8.3f\n",
				       figure_rate((double)qp->total[QP_RATE]).text,
				       (double)qp->total[QP_ALPHA] / 1024);
	}
}

static void append_jobs(GString *out, const struct ledger *ledger, const GPtrArray *jobs)
{
	if (jobs->len)
		g_string_append_printf(out, "\n%-*s %10s %8s %8s\n", NAME_COLUMNS, "JOB", "GOODPUT",
				       "TOTAL", "RUNNING");
	for (guint i = 0; i < jobs->len; i++) {
		const struct series *job = jobs->pdata[i];

		append_name(out, job);
		g_string_append_printf(out, " %10s %8s %8llu\n",
				       figure_rate(8 * series_rate(ledger, job, JOB_BYTES)).text,
				       figure_size((double)job->total[JOB_BYTES]).text,
				       job->total[JOB_RUNNING]);
	}
}

void view_draw(const struct ledger *ledger, FILE *out)
{
	struct winsize window = {};
	bool is_terminal = !ioctl(fileno(out), TIOCGWINSZ, &window);
	u32 rows = MAX(window.ws_row ?: DEFAULT_ROWS, FEWEST_ROWS) - FIXED_ROWS;
	g_autoptr(GPtrArray) jobs = ledger_top(ledger, RECORD_JOB, JOB_ROWS, delivered);
	g_autoptr(GPtrArray) qps = ledger_top(ledger, RECORD_QP, rows / 4, slowness);
	g_autoptr(GPtrArray) queues = ledger_top(ledger, RECORD_QUEUE, rows - jobs->len - qps->len,
						 trouble);
	g_autoptr(GString) text = g_string_new(is_terminal ? HOME_AND_CLEAR : "");

	append_heading(text, ledger);
	append_queues(text, ledger, queues);
	append_qps(text, qps);
	append_jobs(text, ledger, jobs);
	fprintf(out, "%s%s", text->str, is_terminal ? "" : "\n");
	fflush(out);
}
