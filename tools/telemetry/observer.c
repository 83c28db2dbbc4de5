// SPDX-License-Identifier: GPL-2.0

#include <sys/stat.h>
#include <unistd.h>

#include "metrics.h"
#include "observer.h"

bool observer_follows(const struct observer *observer)
{
	return observer->file || observer->watch || observer->prometheus;
}

bool observer_takes_stdout(const struct observer *observer)
{
	return !g_strcmp0(observer->file, "-");
}

bool observer_check(const struct observer *observer, const struct scenario *scenario, bool kept,
		    GError **error)
{
	const struct telemetry_request *request = &observer->request;

	if (request->links && !kept)
		return fail_at(error, NULL, 0, "--pcap needs --out, for the capture to go in");
	if (request->snaplen != WHOLE_FRAME && !request->links)
		return fail_at(error, NULL, 0, "--snaplen needs --pcap");
	if (request->interval && !kept && !observer_follows(observer))
		return fail_at(error, NULL, 0,
			       "--interval needs --out, --telemetry, --watch or --prometheus");
	return telemetry_request_check(request, scenario, error);
}

static bool is_same_file(FILE *file, const char *path)
{
	struct stat a, b;

	return !fstat(fileno(file), &a) && !stat(path, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static bool open_outputs(const struct observer *observer, const char *stream,
			 struct monitor *monitor, GError **error)
{
	if (observer->prometheus) {
		monitor->socket = metrics_listen(observer->prometheus, error);
		if (monitor->socket < 0)
			return false;
	}
	if (!observer->file)
		return true;
	monitor->copy = observer_takes_stdout(observer) ? stdout : fopen(observer->file, "we");
	if (!monitor->copy)
		return system_fail(error, "cannot create %s", observer->file);
	/* Copying the stream onto itself would never end. */
	if (monitor->copy != stdout && is_same_file(monitor->copy, stream))
		fclose(g_steal_pointer(&monitor->copy));
	return true;
}

bool observer_start(struct observer *observer, const char *directory, bool kept, GError **error)
{
	struct monitor monitor = { .view = observer->watch ? stderr : NULL, .socket = -1 };
	g_autofree char *stream = NULL;
	bool started;

	if (kept || observer_follows(observer))
		observer->request.directory = g_strdup(directory);
	if (!observer_follows(observer))
		return true;

	stream = g_build_filename(directory, TELEMETRY_FILE, NULL);
	started = open_outputs(observer, stream, &monitor, error) &&
		  follower_start(&observer->follower, &monitor, stream, error);
	if (monitor.copy && monitor.copy != stdout)
		fclose(monitor.copy);
	if (monitor.socket >= 0)
		close(monitor.socket);
	return started;
}

void observer_clear(struct observer *observer)
{
	telemetry_request_clear(&observer->request);
	g_free(observer->file);
	g_free(observer->prometheus);
}
