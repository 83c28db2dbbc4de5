/* SPDX-License-Identifier: GPL-2.0 */
/* A result, and figures in general, as people read them. */
#ifndef ROCELAB_TEXT_H
#define ROCELAB_TEXT_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* Returned by value, so that several can be arguments of one printf(). */
struct figure {
	char text[32];
};

struct figure figure_rate(double bits_a_second);
struct figure figure_size(double bytes);
struct figure figure_time(double ns);

/* A copy of UTF-8 @text, which may be NULL, with nothing that a terminal would act on. */
char *printable(const char *text);

/* Then spaces, if it takes fewer than @columns. */
void append_padded(GString *out, const char *text, int columns);

void result_print(const json_t *result, FILE *out);

#endif
