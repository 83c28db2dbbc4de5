/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the files of a run. */
#ifndef ROCELAB_FILES_H
#define ROCELAB_FILES_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

typedef bool (*file_writer)(const void *data, FILE *out);

/* With no @directory, @name is the whole path. */
bool file_write(const char *directory, const char *name, file_writer writer, const void *data,
		GError **error);

bool write_text(const void *text, FILE *out);
bool write_json(const void *json, FILE *out);

/* Fails if anything that was printed could not be written. */
bool output_flush(FILE *out, GError **error);

json_t *read_json(const char *path, GError **error);

/* From a directory of "run --out", or a file of "run --json". */
json_t *result_read(const char *run, GError **error);

/* The process's own directory, which is removed with its files when it ends, by Ctrl-C too. */
const char *scratch_directory(GError **error);

#endif
