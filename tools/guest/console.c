// SPDX-License-Identifier: GPL-2.0
/* Reading a guest's console, which is kept in a file and shown only on failure. */

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "fail.h"

#define SHOWN_BYTES	6000
#define CONTEXT_LINES	3

#define COMPLAINT "^.*(WARNING:|BUG[: ]|kernel BUG at|Oops|Kernel panic|UBSAN:|" \
		  "non-static key|pagealloc: |list_(add|del) corruption|" \
		  "blocked for more than|detected stall|waiting for .* to become free)"
/* How the sim kernel says that it gives up. */
#define STUCK "virtual time is stuck: (.*)"

static char *read_from(int console, off_t *offset)
{
	g_autofree char *bytes = NULL;
	struct stat file = {};
	ssize_t length;

	fstat(console, &file);
	length = MAX(file.st_size - *offset, 0);
	bytes = g_malloc(length + 1);
	length = pread(console, bytes, length, *offset);
	length = MAX(length, 0);
	*offset += length;
	return g_utf8_make_valid(bytes, length);
}

static GMatchInfo *find(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, text, 0, &match) ? g_steal_pointer(&match) : NULL;
}

static int lines_before(const char *text, int start, int lines)
{
	while (start && (text[start - 1] != '\n' || lines--))
		start--;
	return start;
}

gboolean console_check(int console, off_t *offset, GError **error)
{
	g_autofree char *text = read_from(console, offset);
	g_autoptr(GMatchInfo) complaint = find(COMPLAINT, text);
	g_autoptr(GMatchInfo) stuck = find(STUCK, text);
	g_autofree char *reason = NULL;
	int start;

	if (complaint) {
		g_match_info_fetch_pos(complaint, 0, &start, NULL);
		start = lines_before(text, start, CONTEXT_LINES);
		return fail(error, EXIT_FINDINGS, "the guest's kernel logged a warning:\n%.*s",
			    SHOWN_BYTES, g_strchomp(text + start));
	}
	if (stuck) {
		reason = g_match_info_fetch(stuck, 1);
		return fail(error, EXIT_CANNOT_RUN, "the guest cannot progress: %s", reason);
	}
	return TRUE;
}

void console_append_tail(int console, GError **error)
{
	g_autofree char *text = read_from(console, &(off_t){ 0 });
	gsize length = strlen(g_strchomp(text));
	char *message;

	if (!error)
		return;
	if (length)
		message = g_strdup_printf("%s; its console ends:\n%s", (*error)->message,
					  text + length - MIN(length, SHOWN_BYTES));
	else
		message = g_strdup_printf("%s; its console is empty", (*error)->message);
	g_free((*error)->message);
	(*error)->message = message;
}
