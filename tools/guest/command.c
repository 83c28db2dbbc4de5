// SPDX-License-Identifier: GPL-2.0
/* rocelab guest */

#include "fail.h"
#include "guest.h"

#define MAX_TIMEOUT_S 1e9

struct unit {
	const char *suffix;
	double factor;
};

/* A positive number and one of @units, or 0. */
static double parse_quantity(const char *text, const struct unit *units, double max)
{
	char *suffix;
	double value = g_ascii_strtod(text, &suffix);

	for (; units->suffix; units++)
		if (!g_ascii_strcasecmp(suffix, units->suffix))
			return value > 0 && value * units->factor <= max ? value * units->factor : 0;
	return 0;
}

static gboolean parse_limits(const char *timeout, const char *memory,
			     struct guest_options *options, GError **error)
{
	static const struct unit times[] = {
		{ "", 1 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, {}
	};
	static const struct unit sizes[] = {
		{ "M", 1 << 20 }, { "MB", 1 << 20 }, { "MiB", 1 << 20 },
		{ "G", 1 << 30 }, { "GB", 1 << 30 }, { "GiB", 1 << 30 }, {}
	};

	options->timeout_s = timeout ? parse_quantity(timeout, times, MAX_TIMEOUT_S) : 0;
	if (timeout && !options->timeout_s)
		return fail(error, EXIT_BAD_INPUT,
			    "--timeout takes a time such as 90, 90s, 5m or 2h, not \"%s\"",
			    timeout);

	options->memory = memory ? parse_quantity(memory, sizes, (double)G_MAXINT64) : 0;
	if (memory && !options->memory)
		return fail(error, EXIT_BAD_INPUT,
			    "--memory takes a size such as 512M or 4G, not \"%s\"", memory);
	return TRUE;
}

static int guest_main(int argc, char **argv)
{
	struct guest_options options = {};
	g_autofree char *engine = NULL;
	g_autofree char *timeout = NULL;
	g_autofree char *memory = NULL;
	g_autofree char *cable = NULL;
	g_auto(GStrv) kernel_args = NULL;
	g_auto(GStrv) writable = NULL;
	g_auto(GStrv) command = NULL;
	g_autoptr(GError) error = NULL;
	const GOptionEntry entries[] = {
		{ "engine", 0, 0, G_OPTION_ARG_STRING, &engine,
		  "vm (real time, the default) or sim (virtual time)", "NAME" },
		{ "timeout", 0, 0, G_OPTION_ARG_STRING, &timeout,
		  "End the guest after this much wall-clock time (30m)", "TIME" },
		{ "memory", 0, 0, G_OPTION_ARG_STRING, &memory, "The guest's memory (2G)", "SIZE" },
		{ "writable", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &writable,
		  "Let the guest write to this directory of the host", "DIR" },
		{ "cable", 0, 0, G_OPTION_ARG_FILENAME, &cable,
		  "Join eth0 to the other vm guest that is given this path", "SOCKET" },
		{ "kernel-arg", 0, 0, G_OPTION_ARG_STRING_ARRAY, &kernel_args,
		  "Add to the kernel's command line", "ARG" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command, NULL, NULL },
		{}
	};
	int status;

	if (!cli_parse(&argc, &argv, "-- COMMAND...", entries, &error) ||
	    !parse_limits(timeout, memory, &options, &error))
		return cli_fail(error);
	if (!command) {
		g_set_error(&error, ROCELAB_ERROR, EXIT_BAD_INPUT,
			    "name a command, as in: rocelab guest -- uname -r");
		return cli_fail(error);
	}

	options.engine = engine;
	options.cable = cable;
	options.writable = (const char *const *)writable;
	options.kernel_args = (const char *const *)kernel_args;
	status = guest_run(&options, (const char *const *)command, &error);
	return status < 0 ? cli_fail(error) : status;
}

ROCELAB_COMMAND(guest, "guest", "Run a command in a fresh guest with the modules loaded",
		guest_main);
