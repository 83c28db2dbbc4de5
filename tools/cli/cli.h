/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCELAB_CLI_H
#define ROCELAB_CLI_H

#include <glib.h>
#include <signal.h>

enum exit_status {
	EXIT_FINE,
	EXIT_FINDINGS,		/* an assertion failed, or there are findings */
	EXIT_BAD_INPUT,
	EXIT_CANNOT_RUN,	/* this machine cannot run it, or fell too far behind */
};

/* The code of a GError in this domain is the exit status it calls for. */
#define ROCELAB_ERROR g_quark_from_static_string("rocelab")

struct command {
	const char *name;
	const char *summary;	/* NULL for one that only rocelab itself calls */
	int (*run)(int argc, char **argv);	/* argv[0] is the command's name */
};

#define ROCELAB_COMMAND(id, ...)						\
	static const struct command id##_command = { __VA_ARGS__ };		\
	static const struct command *const id##_command_entry			\
		__attribute__((used, section("rocelab_commands"))) = &id##_command

extern const struct command *cli_running;

/* Print an error and return its exit status. */
int cli_fail(const GError *error);

/* Take the options out of argv. --help prints them and exits. */
gboolean cli_parse(int *argc, char ***argv, const char *operands, const GOptionEntry *options,
		   GError **error);

/* The signals that ask a command to end. */
void cli_ending_signals(sigset_t *set);

/* The path of one of our own files, which lie beside the program. */
char *cli_own_file(const char *name);

#endif
