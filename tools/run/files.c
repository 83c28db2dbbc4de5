// SPDX-License-Identifier: GPL-2.0

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "experiment.h"
#include "files.h"

bool file_write(const char *directory, const char *name, file_writer writer, const void *data,
		GError **error)
{
	g_autofree char *path = g_build_filename(directory ?: "", name, NULL);
	FILE *out = fopen(path, "we");
	bool written;

	if (!out)
		return system_fail(error, "cannot create %s", path);
	written = writer(data, out);
	return (!fclose(out) && written) || system_fail(error, "cannot write %s", path);
}

bool write_text(const void *text, FILE *out)
{
	return fputs(text, out) >= 0;
}

bool write_json(const void *json, FILE *out)
{
	return !json_dumpf(json, out, JSON_INDENT(1) | JSON_REAL_PRECISION(10)) &&
	       write_text("\n", out);
}

static char *scratch;
static pid_t scratch_owner;

static void remove_scratch(void)
{
	int directory;

	if (getpid() != scratch_owner)
		return;
	directory = open(scratch, O_PATH | O_CLOEXEC);
	unlinkat(directory, SCENARIO_FILE, 0);
	unlinkat(directory, RESULT_FILE, 0);
	unlinkat(directory, TELEMETRY_FILE, 0);
	rmdir(scratch);
}

static void on_signal(int number)
{
	remove_scratch();
	signal(number, SIG_DFL);
	raise(number);
}

const char *scratch_directory(GError **error)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };

	scratch = g_dir_make_tmp("rocelab-XXXXXX", error);
	if (!scratch)
		return NULL;
	scratch_owner = getpid();
	atexit(remove_scratch);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		if (signal(signals[i], on_signal) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	return scratch;
}
