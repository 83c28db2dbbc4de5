// SPDX-License-Identifier: GPL-2.0
/* "rocelab watch": the fabric that is up, or a stored stream, as a view, JSON lines or metrics. */

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "metrics.h"
#include "monitor.h"
#include "run/child.h"
#include "sampler.h"
#include "telemetry.h"

static int watch_live(const struct monitor *monitor, const char *interval, gint64 count)
{
	g_autofree char *program = cli_own_file("rocelab");
	g_autofree char *samples = g_strdup_printf("--count=%" G_GINT64_FORMAT, count);
	const char *const argv[] = {
		program, "sample", samples, interval ? "--interval" : NULL, interval, NULL
	};
	g_autoptr(GError) error = NULL;
	int stream, status = 0;
	GPid sampler;

	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
				      end_with_parent, NULL, &sampler, NULL, &stream, NULL,
				      &error) ||
	    !monitor_run(monitor, stream, "the fabric's telemetry", -1, &error))
		return cli_fail(error);
	close(stream);
	waitpid(sampler, &status, 0);
	return child_exit_status(status);
}

static int watch_stored(struct monitor *monitor, const char *name)
{
	g_autofree char *path = g_file_test(name, G_FILE_TEST_IS_DIR) ?
				g_build_filename(name, TELEMETRY_FILE, NULL) : g_strdup(name);
	int input = strcmp(name, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	g_autoptr(GError) error = NULL;

	monitor->lingers = monitor->socket >= 0;
	if (input < 0)
		system_fail(&error, "cannot read %s", path);
	else
		monitor_run(monitor, input, path, -1, &error);
	return error ? cli_fail(error) : EXIT_FINE;
}

static int watch_main(int argc, char **argv)
{
	g_autofree char *interval = NULL, *prometheus = NULL;
	gboolean json = FALSE;
	gint64 count = 0;
	const GOptionEntry entries[] = {
		{ "interval", 0, 0, G_OPTION_ARG_STRING, &interval,
		  "Sample this often (default: 1s, or 100ms of virtual time)", "TIME" },
		{ "count", 0, 0, G_OPTION_ARG_INT64, &count, "Stop after this many samples", "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON lines, not the view", NULL },
		PROMETHEUS_OPTION(&prometheus),
		{}
	};
	struct monitor monitor = { .socket = -1 };
	g_autoptr(GError) error = NULL;
	u64 unused;

	if (!cli_parse(&argc, &argv, "[FILE|DIR]", entries, &error) ||
	    !interval_parse(interval, &unused, &error))
		return cli_fail(error);
	if (argc > 2 || count < 0)
		fail_at(&error, NULL, 0,
			"watch takes at most one file, and a --count above 0 if any");
	else if (argc == 2 && (interval || count))
		fail_at(&error, NULL, 0, "--interval and --count are for the fabric that is up");
	else if (prometheus)
		monitor.socket = metrics_listen(prometheus, &error);
	if (error)
		return cli_fail(error);

	if (json)
		monitor.copy = stdout;
	else if (!prometheus || isatty(STDOUT_FILENO))
		monitor.view = stdout;
	return argc == 2 ? watch_stored(&monitor, argv[1]) : watch_live(&monitor, interval, count);
}

ROCELAB_COMMAND(watch, "watch", "Follow a fabric's counters, or serve them to Prometheus",
		watch_main);
