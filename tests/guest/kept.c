// SPDX-License-Identifier: GPL-2.0
/*
 * A kept guest with no fabric in it.
 *
 * Usage: kept start NAME ENGINE | exec NAME COMMAND... | stop NAME
 */

#include <stdio.h>

#include "cli/cli.h"
#include "guest/guest.h"

char *cli_own_file(const char *name)
{
	g_autofree char *rocelab = g_canonicalize_filename(g_getenv("ROCELAB"), NULL);
	g_autofree char *directory = g_path_get_dirname(rocelab);

	return g_build_filename(directory, name, NULL);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	int status = 0;

	if (g_str_equal(argv[1], "start"))
		guest_start(argv[2], &(struct guest_options){ .engine = argv[3] }, &error);
	else if (g_str_equal(argv[1], "exec"))
		status = guest_exec(argv[2], (const char *const *)argv + 3, &error);
	else
		guest_stop(argv[2], &error);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error ? error->code : status;
}
