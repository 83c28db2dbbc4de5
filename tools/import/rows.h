/* SPDX-License-Identifier: GPL-2.0 */
/* A table of words, row by row, without its blank lines and "#" comments. */
#ifndef ROCELAB_ROWS_H
#define ROCELAB_ROWS_H

#include "import.h"

#define ROW_MAX_BYTES (1 << 20)

struct rows {
	const char *file;
	const char *next;
	GError **error;

	u32 line;
	u32 n;
	char **words;
};

void rows_clear(struct rows *rows);
#define AUTO_ROWS __attribute__((cleanup(rows_clear))) struct rows

struct rows rows_of(const struct input *input, GError **error);

/* False at the end, or after an error. */
bool rows_next(struct rows *rows);
bool row_is_numeric(const struct rows *rows);
/* Go to the first row that starts with a number, past a title or headings. */
bool rows_first_numeric(struct rows *rows);

#define row_fail(rows, ...) fail_at((rows)->error, (rows)->file, (rows)->line, __VA_ARGS__)

/* Word @index, with @suffix after it as its unit. */
u64 row_number(const struct rows *rows, u32 index, const char *suffix, const char *what,
	       const struct range *range);

#endif
