/* SPDX-License-Identifier: GPL-2.0 */
/* Writing HTML, and pictures that other programs draw. */
#ifndef ROCELAB_PAGE_H
#define ROCELAB_PAGE_H

#include <glib.h>

/* The @format is markup. Every argument is escaped, and so stays text. */
void html(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

void page_begin(GString *page, const char *title);

/*
 * Gives @script to a program, and returns the SVG pictures that it prints, ready
 * to go in a page. If it cannot, the @page and standard error say why.
 */
char **draw_with(const char *const *command, const GString *script, GString *page);

#endif
