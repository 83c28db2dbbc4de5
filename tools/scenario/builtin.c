// SPDX-License-Identifier: GPL-2.0
/* rocelab scenarios: list the built-in scenarios, or print one. */

#include "builtin.h"
#include "cli/cli.h"
#include "doc.h"

const struct builtin *builtin_find(const char *name)
{
	for (const struct builtin *builtin = builtins; builtin->name; builtin++)
		if (same_word(builtin->name, name))
			return builtin;
	return NULL;
}

char *builtin_suggest(const char *name)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (const struct builtin *builtin = builtins; builtin->name; builtin++)
		g_ptr_array_add(names, (char *)builtin->name);
	g_ptr_array_add(names, NULL);
	return suggest(name, (const char *const *)names->pdata);
}

static int list_builtins(void)
{
	for (const struct builtin *builtin = builtins; builtin->name; builtin++) {
		g_autoptr(GError) error = NULL;
		AUTO_FREE(doc) doc = yaml_read(builtin->name, builtin->text, &error);

		if (!doc)
			return cli_fail(error);
		printf("%-20s %s\n", builtin->name, doc_get_text(doc, "description", "", &error));
	}
	return EXIT_FINE;
}

static int scenarios_main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *hint = NULL;
	const struct builtin *builtin;

	if (!cli_parse(&argc, &argv, "[NAME]", NULL, &error))
		return cli_fail(error);
	if (argc == 1)
		return list_builtins();
	if (argc > 2) {
		fail_at(&error, NULL, 0, "give one scenario's name, or none");
		return cli_fail(error);
	}

	builtin = builtin_find(argv[1]);
	if (!builtin) {
		hint = builtin_suggest(argv[1]);
		fail_at(&error, NULL, 0, "no built-in scenario \"%s\"%s", argv[1], hint);
		return cli_fail(error);
	}
	fputs(builtin->text, stdout);
	return EXIT_FINE;
}

ROCELAB_COMMAND(scenarios, "scenarios", "List the built-in scenarios, or print one",
		scenarios_main);
