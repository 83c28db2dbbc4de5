/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every reader of users' files needs.
 *
 * Errors here and in the code built on it are sticky: @error is never NULL, the
 * first error stays, and a function that fails returns a harmless value. So a
 * caller may read several things and test *error once.
 */
#ifndef ROCELAB_INPUT_H
#define ROCELAB_INPUT_H

#include <glib.h>
#include <linux/math64.h>
#include <stdio.h>
#include <string.h>

#define INPUT_MAX_BYTES (64 << 20)

/* Always false. @file may be NULL, and @line 0. */
bool fail_at(GError **error, const char *file, u32 line, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* A whole UTF-8 file, without its byte order mark. */
char *input_read(const char *path, GError **error);

u32 input_line_at(const char *text, size_t offset);

/* The words of @line, which spaces or tabs separate. */
char **split_words(const char *line);

/* Equal but for letter case, and for "-" against "_". */
bool same_word(const char *a, const char *b);
/* For a hash table that compares its keys in that way. */
guint word_hash(const void *word);
gboolean word_equal(const void *a, const void *b);

/* The position of @word in @choices, which end with NULL, or -1. */
int word_index(const char *word, const char *const *choices);

/* The end of a message about an unknown @word: the nearest choice, or else all of them. */
char *suggest(const char *word, const char *const *choices);

#endif
