// SPDX-License-Identifier: GPL-2.0

#include <string.h>

#include "page.h"
#include "plot.h"

/* Values that differ by more get a logarithmic axis. */
#define WIDE_RATIO	30
#define MARGIN		1.05
#define TERMINAL	"set terminal svg size 560,250 dynamic noenhanced font 'sans-serif,11'\n"

/* Okabe and Ito's, which most colour-blind readers can tell apart, with grey for yellow. */
static const char *const colours[MAX_LINES] = {
	"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999",
};

static void plot_free(void *data)
{
	struct plot *plot = data;

	for (guint i = 0; i < plot->n_lines; i++) {
		g_free(plot->lines[i].name);
		g_array_unref(plot->lines[i].points);
	}
	g_free(plot);
}

GPtrArray *plots_new(void)
{
	return g_ptr_array_new_with_free_func(plot_free);
}

struct plot *plots_add(GPtrArray *plots, const struct plot *frame)
{
	struct plot *plot = g_memdup2(frame, sizeof(*frame));

	g_ptr_array_add(plots, plot);
	return plot;
}

GArray *plot_add_line(struct plot *plot, char *name)
{
	plot->lines[plot->n_lines].name = name;
	plot->lines[plot->n_lines].points = g_array_new(FALSE, FALSE, sizeof(struct point));
	return plot->lines[plot->n_lines++].points;
}

static void script_axis(GString *script, char name, const char *unit, double from, double to,
			bool logarithmic)
{
	g_string_append_printf(script, "set %crange [%.12e:%.12e]\n", name, from, to);
	if (logarithmic)
		g_string_append_printf(script, "set logscale %c\n", name);
	if (!*unit || *unit == '%')
		g_string_append_printf(script, "set format %c '%%g%s'\n", name, *unit ? "%%" : "");
	else
		g_string_append_printf(script, "set format %c '%%.%ds %%c%s'\n", name,
				       from > to / 2 ? 5 : !logarithmic, unit);
}

/* gnuplot refuses a range of no width, so each is worked out here. */
static void script_axes(GString *script, const struct plot *plot)
{
	double from = G_MAXDOUBLE, to = 0, top = 0;

	for (guint i = 0; i < plot->n_lines; i++) {
		const GArray *points = plot->lines[i].points;

		for (guint j = 0; j < points->len; j++) {
			const struct point *point = &g_array_index(points, struct point, j);

			from = MIN(from, point->x);
			to = MAX(to, point->x);
			top = MAX(top, point->y);
		}
	}
	if (plot->to > plot->from)
		script_axis(script, 'x', plot->x_unit, plot->from, plot->to, false);
	else if (to > WIDE_RATIO * from)
		script_axis(script, 'x', plot->x_unit, from / MARGIN, to * MARGIN, true);
	else
		script_axis(script, 'x', plot->x_unit, 0, to * MARGIN, false);
	script_axis(script, 'y', plot->y_unit, 0, top * MARGIN ?: 1, false);
}

static void script_plot(GString *script, const struct plot *plot)
{
	g_string_append(script,
			"reset\nunset key\nset border 3 lc rgb '#57606a'\nset tics nomirror\n"
			"set grid lt 1 lc rgb '#e4e8ec'\nset lmargin 12\nset rmargin 4\n");
	script_axes(script, plot);
	for (guint i = 0; plot->marks && i < plot->marks->len; i++)
		g_string_append_printf(script,
				       "set arrow from %.12e, graph 0 rto 0, graph 1 nohead %s\n",
				       g_array_index(plot->marks, double, i), "lc rgb '#8c959f'");

	/* Backwards, so that the first line is on top. */
	for (guint i = plot->n_lines; i--;)
		g_string_append_printf(script, "%s '-' with lines lw 1.5 lc rgb '%s'%s",
				       i + 1 == plot->n_lines ? "plot" : "", colours[i],
				       i ? "," : "\n");
	for (guint i = plot->n_lines; i--;) {
		const GArray *points = plot->lines[i].points;

		for (guint j = 0; j < points->len; j++)
			g_string_append_printf(script, "%.12g %.6g\n",
					       g_array_index(points, struct point, j).x,
					       g_array_index(points, struct point, j).y);
		g_string_append(script, "e\n");
	}
}

static void append_figure(GString *page, const struct plot *plot, const char *picture)
{
	html(page, "<figure id=%s><figcaption>%s</figcaption>\n", plot->id, plot->title);
	g_string_append(page, picture);
	html(page, "<p class=key>");
	for (guint i = 0; i < plot->n_lines; i++)
		html(page, "<span><i style=\"background:%s\"></i>%s</span>", colours[i],
		     plot->lines[i].name);
	html(page, "</p></figure>\n");
}

void plots_draw(GPtrArray *plots, GString *page)
{
	static const char *const gnuplot[] = { "gnuplot", "--default-settings", NULL };
	g_autoptr(GString) script = g_string_new(TERMINAL);
	g_auto(GStrv) pictures = NULL;

	for (guint i = plots->len; i--;)
		if (!((struct plot *)plots->pdata[i])->n_lines)
			g_ptr_array_remove_index(plots, i);
	if (!plots->len) {
		html(page, "<p class=aside>There is nothing to plot.</p>\n");
		return;
	}
	for (guint i = 0; i < plots->len; i++)
		script_plot(script, plots->pdata[i]);
	pictures = draw_with(gnuplot, script, page);

	html(page, "<div class=plots>\n");
	for (guint i = 0; pictures && pictures[i] && i < plots->len; i++)
		append_figure(page, plots->pdata[i], pictures[i]);
	html(page, "</div>\n");
}
