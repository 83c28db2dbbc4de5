/* SPDX-License-Identifier: GPL-2.0 */
/* A result, and figures in general, as people read them. */
#ifndef ROCELAB_TEXT_H
#define ROCELAB_TEXT_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#include "members.h"

/* Returned by value, so that several can be arguments of one printf(). */
struct figure {
	char text[32];
};

struct figure figure_rate(double bits_a_second);
struct figure figure_size(double bytes);
struct figure figure_time(double ns);
/* In the unit that a result's @name implies, such as "fct_ns.p99". */
struct figure figure_named(const char *name, double value);

/* A copy of UTF-8 @text, which may be NULL, with nothing that a terminal would act on. */
char *printable(const char *text);

/* Then spaces, if it takes fewer than @columns. */
void append_padded(GString *out, const char *text, int columns);

/* @rows are arrays of text, all as long as the first. */
void print_table(const GPtrArray *rows, FILE *out);

/* A list of {text, holds, value}. */
void print_verdicts(const json_t *verdicts, const char *indent, FILE *out);

void result_print(const json_t *result, FILE *out);

#endif
