// SPDX-License-Identifier: GPL-2.0
/* Reading a user's file, and saying what is wrong with it. */

#include <errno.h>

#include "cli/cli.h"
#include "input.h"

#define BYTE_ORDER_MARK		"\xef\xbb\xbf"
#define MAX_MESSAGE_CHARS	600
#define MAX_SUGGESTED_LEN	64
#define MAX_LISTED_CHOICES	40

/* Messages quote the input, which must not flood or control the terminal. */
static void append_tamed(GString *out, const char *message)
{
	g_autofree char *valid = g_utf8_make_valid(message, -1);
	const char *at = valid;

	for (int n = 0; *at && n < MAX_MESSAGE_CHARS; n++, at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		g_string_append_unichar(out, g_unichar_iscntrl(c) ? '?' : c);
	}
	if (*at)
		g_string_append(out, "...");
}

bool fail_at(GError **error, const char *file, u32 line, const char *format, ...)
{
	g_autofree char *message = NULL;
	g_autoptr(GString) out = NULL;
	va_list args;

	if (*error)
		return false;
	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);

	out = g_string_new(NULL);
	if (file) {
		append_tamed(out, file);
		if (line)
			g_string_append_printf(out, ":%u", line);
		g_string_append(out, ": ");
	}
	append_tamed(out, message);
	g_set_error_literal(error, ROCELAB_ERROR, EXIT_BAD_INPUT, out->str);
	return false;
}

u32 input_line_at(const char *text, size_t offset)
{
	u32 line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n';
	return line;
}

/* Not g_file_get_contents(), which cannot stop at a limit. */
static bool read_limited(const char *path, GString *text, GError **error)
{
	FILE *file = fopen(path, "re");
	char block[1 << 16];

	if (!file)
		return fail_at(error, path, 0, "%s", g_strerror(errno));
	while (text->len <= INPUT_MAX_BYTES && !feof(file) && !ferror(file))
		g_string_append_len(text, block, (gssize)fread(block, 1, sizeof(block), file));
	if (ferror(file))
		fail_at(error, path, 0, "%s", g_strerror(errno));
	fclose(file);
	if (text->len > INPUT_MAX_BYTES)
		fail_at(error, path, input_line_at(text->str, INPUT_MAX_BYTES),
			"the file is larger than the limit of %d MiB", INPUT_MAX_BYTES >> 20);
	return !*error;
}

char *input_read(const char *path, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *end;

	if (!read_limited(path, text, error))
		return NULL;
	if (!g_utf8_validate_len(text->str, text->len, &end)) {
		fail_at(error, path, input_line_at(text->str, end - text->str),
			"this is not UTF-8 text; save the file as UTF-8");
		return NULL;
	}
	if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
		g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
	return g_string_free(g_steal_pointer(&text), FALSE);
}

char **split_words(const char *line)
{
	static const char blanks[] = " \t\r";
	GPtrArray *words = g_ptr_array_new();

	for (line += strspn(line, blanks); *line; line += strspn(line, blanks)) {
		size_t length = strcspn(line, blanks);

		g_ptr_array_add(words, g_strndup(line, length));
		line += length;
	}
	g_ptr_array_add(words, NULL);
	return (char **)g_ptr_array_free(words, FALSE);
}

static int folded(char c)
{
	return c == '_' ? '-' : g_ascii_tolower(c);
}

bool same_word(const char *a, const char *b)
{
	for (; *a && folded(*a) == folded(*b); a++)
		b++;
	return !*a && !*b;
}

guint word_hash(const void *word)
{
	guint hash = 0;

	for (const char *c = word; *c; c++)
		hash = hash * 33 + folded(*c);
	return hash;
}

gboolean word_equal(const void *a, const void *b)
{
	return same_word(a, b);
}

int word_index(const char *word, const char *const *choices)
{
	for (int i = 0; choices[i]; i++)
		if (same_word(word, choices[i]))
			return i;
	return -1;
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b), row[MAX_SUGGESTED_LEN + 1];

	if (length > MAX_SUGGESTED_LEN || strlen(a) > MAX_SUGGESTED_LEN)
		return G_MAXSIZE;
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace = diagonal + (folded(*a) != folded(b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

char *suggest(const char *word, const char *const *choices)
{
	size_t least = strlen(word) < 4 ? 2 : 3, n;
	g_autofree char *all = NULL;
	const char *nearest = NULL;

	for (n = 0; choices[n]; n++) {
		size_t distance = edit_distance(word, choices[n]);

		if (distance < least) {
			least = distance;
			nearest = choices[n];
		}
	}
	if (nearest)
		return g_strdup_printf("; did you mean \"%s\"?", nearest);
	if (!n || n > MAX_LISTED_CHOICES)
		return g_strdup("");
	all = g_strjoinv(", ", (char **)choices);
	return g_strconcat("; the choices are ", all, NULL);
}
