// SPDX-License-Identifier: GPL-2.0
/* Tables of words. */

#include "rows.h"

#define MAX_TITLE_ROWS 5

struct rows rows_of(const struct input *input, GError **error)
{
	return (struct rows){ .file = input->file, .next = input->text, .error = error };
}

void rows_clear(struct rows *rows)
{
	g_clear_pointer(&rows->words, g_strfreev);
	rows->n = 0;
}

bool rows_next(struct rows *rows)
{
	rows_clear(rows);
	while (!rows->n && *rows->next && !*rows->error) {
		size_t length = strcspn(rows->next, "\r\n");
		g_autofree char *line = NULL;

		rows->line++;
		if (length > ROW_MAX_BYTES)
			return row_fail(rows, "the line is longer than the limit of %d bytes",
					ROW_MAX_BYTES);
		line = g_strndup(rows->next, strcspn(rows->next, "#\r\n"));
		rows->next += length;
		rows->next += *rows->next == '\r';
		rows->next += *rows->next == '\n';

		rows_clear(rows);
		rows->words = split_words(g_strdelimit(line, ",;", ' '));
		rows->n = g_strv_length(rows->words);
	}
	return rows->n;
}

bool row_is_numeric(const struct rows *rows)
{
	char *end;

	if (!rows->n || !g_ascii_isdigit(rows->words[0][0]))
		return false;
	g_ascii_strtod(rows->words[0], &end);
	return !*end;
}

bool rows_first_numeric(struct rows *rows)
{
	for (int i = 0; i <= MAX_TITLE_ROWS && rows_next(rows); i++)
		if (row_is_numeric(rows))
			return true;
	return false;
}

u64 row_number(const struct rows *rows, u32 index, const char *suffix, const char *what,
	       const struct range *range)
{
	const struct doc at = { .file = rows->file, .line = rows->line };
	g_autofree char *text = NULL;

	if (index >= rows->n) {
		row_fail(rows, "%s is missing", what);
		return range->min;
	}
	text = g_strconcat(rows->words[index], suffix, NULL);
	return doc_number_in(&at, what, text, range, rows->error);
}
