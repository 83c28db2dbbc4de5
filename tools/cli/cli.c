// SPDX-License-Identifier: GPL-2.0
/* What every command uses. */

#include <stdio.h>

#include "cli.h"

const struct command *cli_running;

int cli_fail(const GError *error)
{
	fprintf(stderr, "rocelab: %s\n", error->message);
	return error->domain == ROCELAB_ERROR ? error->code : EXIT_BAD_INPUT;
}

gboolean cli_parse(int *argc, char ***argv, const char *operands, const GOptionEntry *options,
		   GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(operands);

	g_option_context_set_summary(context, cli_running->summary);
	if (options)
		g_option_context_add_main_entries(context, options, NULL);
	return g_option_context_parse(context, argc, argv, error);
}

/* A signal that is blocked is delivered even if it is ignored, which would defeat nohup. */
void cli_ending_signals(sigset_t *set)
{
	struct sigaction hangup;

	sigemptyset(set);
	sigaddset(set, SIGINT);
	sigaddset(set, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(set, SIGHUP);
}

char *cli_own_file(const char *name)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *directory = g_path_get_dirname(program);

	return g_build_filename(directory, name, NULL);
}
