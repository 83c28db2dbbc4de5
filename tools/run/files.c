// SPDX-License-Identifier: GPL-2.0

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "experiment.h"
#include "files.h"
#include "members.h"
#include "scenario/input.h"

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

bool output_flush(FILE *out, GError **error)
{
	return (!fflush(out) && !ferror(out)) || system_fail(error, "cannot print");
}

json_t *read_json(const char *path, GError **error)
{
	g_autofree char *text = input_read(path, error);
	json_error_t problem;
	json_t *json = text ? json_loads(text, 0, &problem) : NULL;

	if (text && !json)
		fail_at(error, path, MAX(problem.line, 0), "%s", problem.text);
	return json;
}

/* A result has a line or more for each flow, so it is not held to the limit on other input. */
static json_t *read_large_json(const char *path, GError **error)
{
	json_error_t problem;
	struct stat file;
	json_t *json;

	if (stat(path, &file) || file.st_size <= INPUT_MAX_BYTES)
		return read_json(path, error);
	json = json_load_file(path, 0, &problem);
	if (!json)
		fail_at(error, path, MAX(problem.line, 0), "%s", problem.text);
	return json;
}

json_t *result_read(const char *run, GError **error)
{
	g_autofree char *path = g_file_test(run, G_FILE_TEST_IS_DIR) ?
				g_build_filename(run, RESULT_FILE, NULL) : g_strdup(run);
	json_auto_t *result = read_large_json(path, error);
	double version = json_figure(result, "version");

	if (result && version > RESULT_VERSION)
		fail_at(error, path, 0, "this is version %.0f, and rocelab reads up to %d", version,
			RESULT_VERSION);
	if (result && !(version && json_is_object(json_object_get(result, "summary"))))
		fail_at(error, path, 0, "this is not the result of a run");
	return *error ? NULL : json_incref(result);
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

	if (scratch)
		return scratch;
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
