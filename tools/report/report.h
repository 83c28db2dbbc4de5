/* SPDX-License-Identifier: GPL-2.0 */
/* A run as one HTML page, which needs no other file and runs no script. */
#ifndef ROCELAB_REPORT_H
#define ROCELAB_REPORT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define REPORT_FILE "report.html"

/* From the other files of "run --out", and beside them. */
bool report_write(const char *directory, const json_t *result, GError **error);

#endif
