// SPDX-License-Identifier: GPL-2.0
/* Relaying the streams and exit statuses of running commands. */

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent.h"
#include "cli/cli.h"

/* Frames of output that a kept guest's caller may have yet to take. */
#define OUTPUT_WINDOW 4

/* A job outlasts its command for as long as that command's children hold its pipes. */
struct job {
	guint32 id;
	pid_t pid;		/* 0 once it has ended */
	int streams[3];		/* -1 once closed */
	struct frame *input;	/* not yet all written */
	gsize input_written;
	int untaken;
	gboolean unheard;	/* its output is thrown away */
};

static const struct agent *agent;
static GPtrArray *jobs;
static int running;

static void tell_host(const struct job *job, enum frame_type type, const void *data, gsize length)
{
	if (!job->unheard)
		frame_write(agent->channel, type, job->id, data, length);
}

static void close_stream(struct job *job, int stream)
{
	if (job->streams[stream] >= 0)
		close(job->streams[stream]);
	job->streams[stream] = -1;
	if (stream == STDIN_FILENO)
		g_clear_pointer(&job->input, g_free);
}

static void relay_input(struct job *job)
{
	ssize_t done = write(job->streams[STDIN_FILENO], job->input->data + job->input_written,
			     job->input->length - job->input_written);

	if (done < 0 && errno == EAGAIN)
		return;
	if (done <= 0) {
		close_stream(job, STDIN_FILENO);
		return;
	}
	job->input_written += done;
	if (job->input_written == job->input->length) {
		g_clear_pointer(&job->input, g_free);
		tell_host(job, FRAME_WANT_STDIN, NULL, 0);
	}
}

/* Returns how much there was. */
static ssize_t relay_output(struct job *job, int stream)
{
	char chunk[FRAME_CHUNK];
	ssize_t length = read(job->streams[stream], chunk, sizeof(chunk));

	if (length > 0) {
		tell_host(job, stream == STDOUT_FILENO ? FRAME_STDOUT : FRAME_STDERR, chunk, length);
		job->untaken += agent->kept;
	} else if (!length) {
		close_stream(job, stream);
	}
	return length;
}

static void finish(struct job *job, guchar status)
{
	/* Only what is there now: a child left behind may write for ever. */
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		int left = 0;
		ssize_t done;

		ioctl(job->streams[stream], FIONREAD, &left);
		while (left > 0 && (done = relay_output(job, stream)) > 0)
			left -= done;
	}
	if (agent->writable[0])
		sync();

	tell_host(job, FRAME_EXIT, &status, sizeof(status));
	close_stream(job, STDIN_FILENO);
	job->unheard = TRUE;
	job->pid = 0;
	running--;
}

static void start(const struct frame *request)
{
	static const char complaint[] = "rocelab: the guest is out of processes or files\n";
	struct job *job = g_new0(struct job, 1);

	g_ptr_array_add(jobs, job);
	running++;
	job->id = request->job;
	job->pid = command_start(agent, request, job->streams);
	if (job->pid < 0) {
		tell_host(job, FRAME_STDERR, complaint, sizeof(complaint) - 1);
		finish(job, EXIT_CANNOT_RUN);
	} else if (job->streams[STDIN_FILENO] >= 0) {
		tell_host(job, FRAME_WANT_STDIN, NULL, 0);
	}
}

static struct job *find_running(guint32 id, pid_t pid)
{
	for (guint i = 0; i < jobs->len; i++) {
		struct job *job = jobs->pdata[i];

		if (job->pid && (pid ? job->pid == pid : job->id == id))
			return job;
	}
	return NULL;
}

static gboolean hear_host(void)
{
	g_autofree struct frame *frame = frame_read(agent->channel);
	struct job *job;

	if (!frame)
		return FALSE;
	job = find_running(frame->job, 0);
	if (frame->type == FRAME_RUN) {
		start(frame);
	} else if (job && frame->type == FRAME_STDIN && job->streams[STDIN_FILENO] >= 0) {
		job->input = g_steal_pointer(&frame);
		job->input_written = 0;
	} else if (job && frame->type == FRAME_OUTPUT_TAKEN) {
		job->untaken--;
	} else if (job && frame->type == FRAME_HANGUP) {
		job->unheard = TRUE;
		/* It may not have made its own group yet. */
		kill(job->pid, SIGKILL);
		kill(-job->pid, SIGKILL);
	}
	return TRUE;
}

/* As the first process, we also inherit every orphan. */
static void reap(int signals)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		return;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		struct job *job = find_running(0, pid);

		if (job)
			finish(job, WIFEXITED(status) ? WEXITSTATUS(status) :
							128 + WTERMSIG(status));
	}
}

static void watch_job(const struct job *job, struct pollfd *fds)
{
	gboolean may_send = job->unheard || job->untaken < OUTPUT_WINDOW;

	fds[0] = (struct pollfd){ job->input ? job->streams[0] : -1, POLLOUT, 0 };
	fds[1] = (struct pollfd){ may_send ? job->streams[1] : -1, POLLIN, 0 };
	fds[2] = (struct pollfd){ may_send ? job->streams[2] : -1, POLLIN, 0 };
}

/* Returns whether the job is over. */
static gboolean serve_job(struct job *job, const struct pollfd *fds)
{
	if (fds[STDIN_FILENO].revents)
		relay_input(job);
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
		if (fds[stream].revents)
			relay_output(job, stream);
	return !job->pid && job->streams[STDOUT_FILENO] < 0 && job->streams[STDERR_FILENO] < 0;
}

static gboolean serve_once(int signals)
{
	/* A sim guest that listens to the host has to keep pace with it. */
	gboolean listens = agent->kept || !agent_in_sim(agent);
	static struct pollfd *fds;
	struct pollfd *own;

	fds = g_renew(struct pollfd, fds, 3 * jobs->len + 2);
	own = &fds[3 * jobs->len];
	for (guint i = 0; i < jobs->len; i++)
		watch_job(jobs->pdata[i], &fds[3 * i]);
	own[0] = (struct pollfd){ signals, POLLIN, 0 };
	own[1] = (struct pollfd){ listens ? agent->channel : -1, POLLIN, 0 };
	if (poll(fds, 3 * jobs->len + 2, -1) < 0)
		return errno == EINTR;

	for (guint i = jobs->len; i--;)
		if (serve_job(jobs->pdata[i], &fds[3 * i]))
			g_ptr_array_remove_index(jobs, i);
	if (own[0].revents)
		reap(signals);
	return !own[1].revents || hear_host();
}

void jobs_serve(const struct agent *guest)
{
	sigset_t blocked;
	gboolean more;
	int signals;

	agent = guest;
	jobs = g_ptr_array_new_with_free_func(g_free);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	signals = signalfd(-1, &blocked, SFD_CLOEXEC);

	/* In the sim engine a read from the host stops the whole guest, and its clock. */
	do {
		more = running || !agent_in_sim(agent) ? serve_once(signals) : hear_host();
	} while (more);
}
