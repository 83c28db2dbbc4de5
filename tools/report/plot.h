/* SPDX-License-Identifier: GPL-2.0 */
/* Line plots. gnuplot is given only numbers and our own words: names go in the page's key. */
#ifndef ROCELAB_PLOT_H
#define ROCELAB_PLOT_H

#include <glib.h>
#include <stdbool.h>

#define MAX_LINES 8

struct point {
	double x, y;
};

struct plot {
	const char *id, *title;
	const char *x_unit, *y_unit;	/* each takes an SI prefix, but for "" and "%" */
	double from, to;		/* of x; equal to fit the lines */
	const GArray *marks;		/* double: where to draw upright rules, or NULL */
	guint n_lines;
	struct {
		char *name;
		GArray *points;
	} lines[MAX_LINES];
};

/* An array that frees its plots. */
GPtrArray *plots_new(void);
struct plot *plots_add(GPtrArray *plots, const struct plot *frame);

/* Takes @name, and returns the line's points for the caller to add to. */
GArray *plot_add_line(struct plot *plot, char *name);

/* Those with no line are left out. */
void plots_draw(GPtrArray *plots, GString *page);

#endif
