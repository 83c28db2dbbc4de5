// SPDX-License-Identifier: GPL-2.0

#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "fabric/netlink.h"
#include "metrics.h"
#include "monitor.h"
#include "view.h"

#define READ_BYTES	(64 << 10)
#define FOLLOW_US	100000
#define REDRAW_US	250000

struct session {
	const struct monitor *monitor;
	struct ledger *ledger;
	struct event_base *base;
	struct event *reading, *resting;
	struct evbuffer *pending;
	bool growing;
	gint64 drawn_at;
	u64 drawn_samples;
	GError **error;
};

static void draw(struct session *session)
{
	if (!session->monitor->view || session->drawn_samples == session->ledger->samples)
		return;
	view_draw(session->ledger, session->monitor->view);
	session->drawn_at = g_get_monotonic_time();
	session->drawn_samples = session->ledger->samples;
}

static void take_line(struct session *session, const char *line, size_t length)
{
	const struct series *series = ledger_add(session->ledger, line, length, session->error);

	if (series && series->type == RECORD_FABRIC &&
	    g_get_monotonic_time() >= session->drawn_at + REDRAW_US)
		draw(session);
}

static void take_lines(struct session *session)
{
	size_t length;
	char *line;

	while (!*session->error &&
	       (line = evbuffer_readln(session->pending, &length, EVBUFFER_EOL_LF))) {
		take_line(session, line, length);
		free(line);
	}
}

/* A last line with no line break, or one that shows no sign of ending. */
static void take_rest(struct session *session)
{
	size_t length = evbuffer_get_length(session->pending);

	if (length && !*session->error)
		take_line(session, (char *)evbuffer_pullup(session->pending, -1), length);
}

static void take(struct session *session, const char *bytes, size_t length)
{
	const struct monitor *monitor = session->monitor;

	if (monitor->copy &&
	    (fwrite(bytes, 1, length, monitor->copy) < length || fflush(monitor->copy)))
		system_fail(session->error, "cannot write the telemetry");
	if (!monitor->view && monitor->socket < 0)
		return;
	evbuffer_add(session->pending, bytes, length);
	take_lines(session);
	if (evbuffer_get_length(session->pending) > MAX_RECORD_BYTES)
		take_rest(session);
}

static void on_end(struct session *session)
{
	static const struct timeval rest = { .tv_usec = FOLLOW_US };

	event_del(session->reading);
	if (session->growing) {
		evtimer_add(session->resting, &rest);
		return;
	}
	take_rest(session);
	if (!*session->error)
		draw(session);
	if (!session->monitor->lingers)
		event_base_loopbreak(session->base);
}

static void on_input(int fd, short events, void *data)
{
	struct session *session = data;
	char bytes[READ_BYTES];
	ssize_t length = read(fd, bytes, sizeof(bytes));

	if (length < 0)
		system_fail(session->error, "cannot read %s", session->ledger->file);
	else if (length)
		take(session, bytes, length);
	else
		on_end(session);
	if (*session->error)
		event_base_loopbreak(session->base);
}

static void on_rested(int fd, short events, void *data)
{
	struct session *session = data;

	event_add(session->reading, NULL);
}

static void on_writer_gone(int fd, short events, void *data)
{
	struct session *session = data;

	session->growing = false;
	event_del(session->resting);
	event_add(session->reading, NULL);
}

/* epoll refuses regular files. */
static struct event_base *base_for_any_file(void)
{
	struct event_config *config = event_config_new();
	struct event_base *base;

	event_config_require_features(config, EV_FEATURE_FDS);
	base = event_base_new_with_config(config);
	event_config_free(config);
	return base;
}

bool monitor_run(const struct monitor *monitor, int input, const char *name, int writer,
		 GError **error)
{
	bool is_stored = writer < 0 && lseek(input, 0, SEEK_CUR) >= 0;
	/* A stored stream is drawn only once, at its end. */
	struct session session = {
		.monitor = monitor, .ledger = ledger_new(name), .base = base_for_any_file(),
		.pending = evbuffer_new(), .growing = writer >= 0, .error = error,
		.drawn_at = is_stored ? G_MAXINT64 - REDRAW_US : 0,
	};
	struct evhttp *server = NULL;

	if (monitor->socket >= 0) {
		/* A scraper that hangs up must not end us. */
		signal(SIGPIPE, SIG_IGN);
		server = metrics_serve(session.base, monitor->socket, session.ledger);
	}
	session.reading = event_new(session.base, input, EV_READ | EV_PERSIST, on_input, &session);
	session.resting = evtimer_new(session.base, on_rested, &session);
	event_add(session.reading, NULL);
	if (session.growing)
		event_base_once(session.base, writer, EV_READ, on_writer_gone, &session, NULL);
	event_base_dispatch(session.base);
	if (is_stored && monitor->view && !session.ledger->samples)
		fail_at(error, name, 0, "there is no sample in it");

	g_clear_pointer(&server, evhttp_free);
	event_free(session.resting);
	event_free(session.reading);
	evbuffer_free(session.pending);
	event_base_free(session.base);
	ledger_free(session.ledger);
	return !*error;
}

bool follower_start(struct follower *follower, const struct monitor *monitor, const char *path,
		    GError **error)
{
	int input = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666), ends[2];

	if (input < 0 || pipe2(ends, O_CLOEXEC))
		return system_fail(error, "cannot follow %s", path);
	fflush(NULL);
	follower->pid = fork();
	if (!follower->pid) {
		close(ends[1]);
		_exit(monitor_run(monitor, input, path, ends[0], error) ? EXIT_FINE :
									  cli_fail(*error));
	}
	follower->pipe = ends[1];
	close(ends[0]);
	close(input);
	return follower->pid > 0 || system_fail(error, "cannot follow %s", path);
}

bool follower_finish(struct follower *follower)
{
	int status = 0;

	if (follower->pid <= 0)
		return true;
	/* Closing is not enough, as a process forked since may hold the pipe too. */
	if (!waitpid(follower->pid, &status, WNOHANG) && write(follower->pipe, "", 1) == 1)
		waitpid(follower->pid, &status, 0);
	close(follower->pipe);
	/* A reader such as "head" may stop early. */
	return !status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE);
}
