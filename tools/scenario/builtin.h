/* SPDX-License-Identifier: GPL-2.0 */
/* The scenarios in tools/scenarios/. */
#ifndef ROCELAB_BUILTIN_H
#define ROCELAB_BUILTIN_H

struct builtin {
	const char *name;
	const char *text;
};

/* Ends with a NULL name. */
extern const struct builtin builtins[];

const struct builtin *builtin_find(const char *name);

/* "; did you mean ...?", or the list of names. */
char *builtin_suggest(const char *name);

#endif
