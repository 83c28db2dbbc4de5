// SPDX-License-Identifier: GPL-2.0
/* Starting a command. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "agent.h"
#include "guest/guest.h"

/* As in the shell. */
#define EXIT_CANNOT_EXECUTE	126
#define EXIT_NOT_FOUND		127

static void preload_poll_hint(void)
{
	g_autofree char *preload = g_strjoin(":", POLL_HINT_LIBRARY, g_getenv("LD_PRELOAD"), NULL);

	g_setenv("LD_PRELOAD", preload, TRUE);
	g_setenv("ASAN_OPTIONS", "verify_asan_link_order=0", FALSE);
}

static void set_environment(const struct agent *agent, GStrv host)
{
	g_autofree char *path = NULL;
	const char *temporary;

	/* The command is root's, though the user's PATH may lack root's tools. */
	environ = host;
	path = g_strjoin(":", g_getenv("PATH") ?: SYSTEM_PATH, "/usr/sbin:/sbin", NULL);
	g_setenv("PATH", path, TRUE);
	g_setenv(GUEST_ENGINE_VARIABLE, agent->engine, TRUE);
	if (agent_in_sim(agent))
		preload_poll_hint();

	temporary = g_getenv("TMPDIR");
	if (temporary && access(temporary, W_OK))
		g_unsetenv("TMPDIR");
}

static G_NORETURN void execute(const char *directory, GStrv argv)
{
	sigset_t none;
	int cause;

	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	if (chdir(directory)) {
		fprintf(stderr, "rocelab: the guest cannot enter %s: %m\n", directory);
		_exit(EXIT_CANNOT_EXECUTE);
	}
	execvp(argv[0], argv);
	cause = errno;
	fprintf(stderr, "rocelab: %s: %m\n", argv[0]);
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

/* Returns the command's end. */
static int open_pipe(int stream, int *ours)
{
	int our_end = stream == STDIN_FILENO;
	int ends[2] = { -1, -1 };

	if (!pipe2(ends, O_CLOEXEC))
		fcntl(ends[our_end], F_SETFL, O_NONBLOCK);
	*ours = ends[our_end];
	return ends[!our_end];
}

pid_t command_start(const struct agent *agent, const struct frame *request, int streams[3])
{
	g_autofree char *directory = NULL;
	g_auto(GStrv) environment = NULL;
	g_auto(GStrv) argv = NULL;
	gboolean one_output;
	int theirs[3];
	pid_t pid = -1;

	frame_get(request, RUN_TYPE, RUN_FORMAT, &directory, &argv, &environment, &one_output);
	streams[0] = -1;
	streams[2] = -1;

	/* Relayed input would arrive at a virtual time that depends on the host. */
	if (agent_in_sim(agent) && !agent->kept)
		theirs[0] = open("/dev/host-stdin", O_RDONLY | O_CLOEXEC);
	else
		theirs[0] = open_pipe(0, &streams[0]);
	theirs[1] = open_pipe(1, &streams[1]);
	theirs[2] = one_output ? fcntl(theirs[1], F_DUPFD_CLOEXEC, 0) : open_pipe(2, &streams[2]);

	if (theirs[0] >= 0 && theirs[1] >= 0 && theirs[2] >= 0)
		pid = fork();
	if (!pid) {
		for (int i = 0; i < 3; i++)
			dup2(theirs[i], i);
		set_environment(agent, environment);
		execute(directory, argv);
	}
	for (int i = 0; i < 3; i++)
		close(theirs[i]);
	return pid;
}
