// SPDX-License-Identifier: GPL-2.0
/* rocelab's entry point: finds the command and runs it. */

#include <locale.h>
#include <rocelab_version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

/* The linker gathers every ROCELAB_COMMAND() between these two. */
extern const struct command *const commands_start[] __asm__("__start_rocelab_commands");
extern const struct command *const commands_end[] __asm__("__stop_rocelab_commands");

static int by_name(const void *a, const void *b)
{
	const struct command *const *left = a, *const *right = b;

	return strcmp((*left)->name, (*right)->name);
}

static void usage(FILE *out)
{
	g_autoptr(GPtrArray) listed = g_ptr_array_new();

	for (const struct command *const *c = commands_start; c != commands_end; c++)
		if ((*c)->summary)
			g_ptr_array_add(listed, (void *)*c);
	g_ptr_array_sort(listed, by_name);

	fputs("Usage: rocelab COMMAND [--help] ...\n\n", out);
	for (guint i = 0; i < listed->len; i++) {
		const struct command *command = listed->pdata[i];

		fprintf(out, "  %-10s %s\n", command->name, command->summary);
	}
	fputs("\nExit status: 0 fine, 1 failed assertion or findings, 2 bad input,\n"
	      "3 this machine cannot run it.\n", out);
}

static int help_main(int argc, char **argv)
{
	usage(stdout);
	return EXIT_FINE;
}

ROCELAB_COMMAND(help, "help", "List the commands", help_main);

static int dispatch(int argc, char **argv)
{
	g_autofree char *name = NULL;

	if (argc < 2) {
		usage(stderr);
		return EXIT_BAD_INPUT;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return help_main(argc, argv);
	if (!strcmp(argv[1], "--version")) {
		puts("rocelab " ROCELAB_VERSION);
		return EXIT_FINE;
	}

	for (const struct command *const *c = commands_start; c != commands_end; c++)
		if (!strcmp((*c)->name, argv[1]))
			cli_running = *c;
	if (!cli_running) {
		fprintf(stderr, "rocelab: no command \"%s\"; \"rocelab help\" lists them\n",
			argv[1]);
		return EXIT_BAD_INPUT;
	}

	name = g_strconcat("rocelab ", cli_running->name, NULL);
	g_set_prgname(name);
	return cli_running->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	/* Only the character set: numbers are read and written the same way everywhere. */
	setlocale(LC_CTYPE, "C.UTF-8");
	status = dispatch(argc, argv);
	if (status >= EXIT_BAD_INPUT || (!fflush(stdout) && !ferror(stdout)))
		return status;
	fputs("rocelab: cannot print to standard output\n", stderr);
	return EXIT_BAD_INPUT;
}
