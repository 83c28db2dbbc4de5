// SPDX-License-Identifier: GPL-2.0
/*
 * Kept guests. A keeper process owns the guest and routes frames between its agent
 * and any number of callers, a thread for each. Its socket is abstract, so nothing
 * stale remains however it ends.
 */

#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "fail.h"
#include "frame.h"
#include "machine.h"

#define MAX_NAME 64
/* Above what the agent sends a caller unacknowledged, so that none can hold up the rest. */
#define CALLER_BUFFER (1 << 20)

/* A process is the keeper of one guest. */
static struct {
	struct machine *machine;
	int listener;
	GMutex channel_lock;	/* for writing to the agent */
	GMutex lock;		/* for the rest */
	GHashTable *callers;	/* job -> socket */
	guint32 last_job;
	gboolean stopping;
} keeper;

static socklen_t address_of(const char *name, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return offsetof(struct sockaddr_un, sun_path) + 1 +
	       sprintf(address->sun_path + 1, "rocelab/%u/%.*s", geteuid(), MAX_NAME, name);
}

/* An abstract socket has no permissions, so both ends ask. */
static gboolean is_same_user(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid();
}

static void tell_agent(enum frame_type type, guint32 job, const void *data, gsize length)
{
	g_mutex_lock(&keeper.channel_lock);
	frame_write(keeper.machine->channel, type, job, data, length);
	g_mutex_unlock(&keeper.channel_lock);
}

static void *serve_caller(void *data)
{
	int fd = GPOINTER_TO_INT(data);
	gboolean has_run = FALSE;
	struct frame *frame;
	guint32 job;

	g_mutex_lock(&keeper.lock);
	job = ++keeper.last_job;
	g_hash_table_insert(keeper.callers, GUINT_TO_POINTER(job), data);
	g_mutex_unlock(&keeper.lock);

	for (; (frame = frame_read(fd)); g_free(frame)) {
		has_run |= frame->type == FRAME_RUN;
		if (frame->type == FRAME_STOP) {
			g_atomic_int_set(&keeper.stopping, TRUE);
			shutdown(keeper.machine->channel, SHUT_RDWR);
		} else {
			tell_agent(frame->type, job, frame->data, frame->length);
		}
	}
	if (has_run)
		tell_agent(FRAME_HANGUP, job, NULL, 0);

	g_mutex_lock(&keeper.lock);
	g_hash_table_remove(keeper.callers, GUINT_TO_POINTER(job));
	g_mutex_unlock(&keeper.lock);
	close(fd);
	return NULL;
}

static void *accept_callers(void *unused)
{
	for (;;) {
		int fd = accept4(keeper.listener, NULL, NULL, SOCK_CLOEXEC);

		if (fd < 0 && errno == EINVAL)
			return NULL;
		if (fd < 0) {
			/* Out of descriptors, until a caller leaves. */
			g_usleep(G_USEC_PER_SEC / 10);
		} else if (is_same_user(fd)) {
			setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ CALLER_BUFFER }, sizeof(int));
			g_thread_unref(g_thread_new("caller", serve_caller, GINT_TO_POINTER(fd)));
		} else {
			close(fd);
		}
	}
}

static void tell_caller(const struct frame *frame)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper.lock);
	g_autoptr(GError) warning = NULL;
	void *fd;

	if (!g_hash_table_lookup_extended(keeper.callers, GUINT_TO_POINTER(frame->job), NULL, &fd))
		return;
	if (frame->type == FRAME_EXIT && !machine_check(keeper.machine, &warning))
		frame_write_error(GPOINTER_TO_INT(fd), warning);
	else
		frame_write(GPOINTER_TO_INT(fd), frame->type, 0, frame->data, frame->length);
}

static void report_end(void *job, void *fd, void *error)
{
	frame_write_error(GPOINTER_TO_INT(fd), error);
}

static void keep(void)
{
	g_autoptr(GError) error = NULL;
	struct frame *frame;
	GThread *acceptor;

	keeper.callers = g_hash_table_new(NULL, NULL);
	acceptor = g_thread_new("accept", accept_callers, NULL);
	for (; (frame = frame_read(keeper.machine->channel)); g_free(frame))
		tell_caller(frame);

	machine_kill(keeper.machine);
	if (g_atomic_int_get(&keeper.stopping))
		machine_check(keeper.machine, &error);
	else
		machine_explain_end(keeper.machine, &error);

	/* Free the name before any caller learns of the end. */
	shutdown(keeper.listener, SHUT_RDWR);
	g_thread_join(acceptor);
	close(keeper.listener);
	g_mutex_lock(&keeper.lock);
	if (error)
		g_hash_table_foreach(keeper.callers, report_end, error);
}

/* Let go of the caller's files, all but @starter: a pipe held open would hang its reader. */
static int detach(int starter)
{
	int null = open("/dev/null", O_RDWR);

	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	starter = dup2(starter, STDERR_FILENO + 1);
	closefrom(starter + 1);
	return starter;
}

static gboolean claim_name(const char *name, GError **error)
{
	struct sockaddr_un address;
	socklen_t size = address_of(name, &address);

	keeper.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (!bind(keeper.listener, &address, size) && !listen(keeper.listener, SOMAXCONN))
		return TRUE;
	if (errno == EADDRINUSE)
		return fail(error, EXIT_BAD_INPUT, "the guest \"%s\" is already up", name);
	return fail_errno(error, "cannot listen for commands");
}

static G_NORETURN void keeper_main(const char *name, struct machine *machine, int starter)
{
	g_autoptr(GError) error = NULL;

	keeper.machine = machine;
	starter = detach(starter);
	if (!claim_name(name, &error) || !machine_boot(machine, &error)) {
		frame_write_error(starter, error);
	} else if (frame_write(starter, FRAME_READY, 0, NULL, 0)) {
		close(starter);
		keep();
	}
	machine_kill(machine);
	_exit(0);
}

gboolean guest_start(const char *name, const struct guest_options *options, GError **error)
{
	struct machine *machine AUTO_MACHINE = machine_new(options, TRUE, error);
	g_autofree struct frame *reply = NULL;
	int ends[2];

	if (!machine)
		return FALSE;
	if (strlen(name) > MAX_NAME)
		return fail(error, EXIT_BAD_INPUT, "a guest's name has at most %d bytes", MAX_NAME);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_errno(error, "cannot start a guest");

	if (!fork())
		keeper_main(name, machine, ends[1]);
	close(ends[1]);
	reply = frame_read(ends[0]);
	close(ends[0]);

	if (!reply)
		return fail(error, EXIT_CANNOT_RUN, "the guest's keeper did not start");
	if (reply->type == FRAME_ERROR)
		frame_get_error(reply, error);
	return reply->type == FRAME_READY;
}

static int call_keeper(const char *name, GError **error)
{
	struct sockaddr_un address;
	socklen_t size = address_of(name, &address);
	int fd;

	fill_standard_streams();
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (!connect(fd, &address, size) && is_same_user(fd))
		return fd;
	close(fd);
	g_set_error(error, ROCELAB_ERROR, EXIT_BAD_INPUT, "no guest \"%s\" is up", name);
	return -1;
}

gboolean guest_is_up(const char *name)
{
	int fd = call_keeper(name, NULL);

	return fd >= 0 && !close(fd);
}

int guest_exec(const char *name, const char *const *argv, GError **error)
{
	int fd = call_keeper(name, error);
	int status;

	if (fd < 0)
		return -1;
	status = client_run(fd, TRUE, argv, error);
	close(fd);
	if (status < 0 && error && !*error)
		g_set_error(error, ROCELAB_ERROR, EXIT_CANNOT_RUN,
			    "the guest \"%s\" was stopped before the command ended", name);
	return status;
}

gboolean guest_stop(const char *name, GError **error)
{
	g_autofree struct frame *complaint = NULL;
	int fd = call_keeper(name, error);

	if (fd < 0)
		return FALSE;
	frame_write(fd, FRAME_STOP, 0, NULL, 0);
	complaint = frame_read(fd);
	if (complaint) {
		frame_get_error(complaint, error);
		g_free(frame_read(fd));
	}
	close(fd);
	return !complaint;
}
