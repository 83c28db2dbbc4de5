// SPDX-License-Identifier: GPL-2.0

#include <errno.h>
#include <linux/time64.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "cli/cli.h"
#include "fabric/netlink.h"
#include "loop.h"

#define EVENTS_AT_ONCE	256
#define SETTLE_US	2000

struct callback {
	loop_fn fn;
	void *data;
};

struct timer {
	u64 when, serial;
	struct callback callback;
};

struct loop {
	int epoll, alarm, signals;
	sigset_t old_mask;
	u64 epoch, now;
	u64 alarm_at, serial;
	GSequence *timers;
	GPtrArray *watches;
	u64 holds;
	bool stopped;
	GError *error;
};

static void fail_with_errno(struct loop *loop, const char *what)
{
	loop_fail(loop, g_error_new(ROCELAB_ERROR, EXIT_CANNOT_RUN, "%s: %s", what,
				    g_strerror(errno)));
}

static void add_watch(struct loop *loop, int fd, u32 events, loop_fn fn, void *data)
{
	struct callback *watch = g_new(struct callback, 1);
	struct epoll_event event = { .events = events, .data.ptr = watch };

	*watch = (struct callback){ fn, data };
	g_ptr_array_add(loop->watches, watch);
	if (epoll_ctl(loop->epoll, EPOLL_CTL_ADD, fd, &event))
		fail_with_errno(loop, "cannot watch a descriptor");
}

void loop_watch(struct loop *loop, int fd, loop_fn fn, void *data)
{
	add_watch(loop, fd, EPOLLIN, fn, data);
}

void loop_unwatch(struct loop *loop, int fd)
{
	epoll_ctl(loop->epoll, EPOLL_CTL_DEL, fd, NULL);
}

static void on_signal(void *data)
{
	struct loop *loop = data;
	struct signalfd_siginfo signal;

	if (read(loop->signals, &signal, sizeof(signal)) > 0)
		loop_fail(loop, g_error_new(ROCELAB_ERROR, EXIT_INTERRUPTED, "interrupted"));
}

/* The timers are looked at on every turn, so the alarm has only to wake the loop. */
static void on_alarm(void *data)
{
}

struct loop *loop_new(GError **error)
{
	AUTO_FREE(loop) loop = g_new0(struct loop, 1);
	sigset_t ending;

	cli_ending_signals(&ending);
	sigprocmask(SIG_BLOCK, &ending, &loop->old_mask);

	loop->timers = g_sequence_new(g_free);
	loop->watches = g_ptr_array_new_with_free_func(g_free);
	loop->epoll = epoll_create1(EPOLL_CLOEXEC);
	loop->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	loop->signals = signalfd(-1, &ending, SFD_CLOEXEC);
	if (loop->epoll < 0 || loop->alarm < 0 || loop->signals < 0) {
		system_fail(error, "cannot create an event loop");
		return NULL;
	}
	add_watch(loop, loop->alarm, EPOLLIN | EPOLLET, on_alarm, NULL);
	loop_watch(loop, loop->signals, on_signal, loop);
	return g_steal_pointer(&loop);
}

void loop_free(struct loop *loop)
{
	close(loop->signals);
	close(loop->alarm);
	close(loop->epoll);
	sigprocmask(SIG_SETMASK, &loop->old_mask, NULL);
	g_sequence_free(loop->timers);
	g_ptr_array_unref(loop->watches);
	g_clear_error(&loop->error);
	g_free(loop);
}

u64 loop_now(const struct loop *loop)
{
	return loop->now;
}

u64 loop_epoch(const struct loop *loop)
{
	return loop->epoch;
}

static int by_time(const void *a, const void *b, void *unused)
{
	const struct timer *left = a, *right = b;

	if (left->when != right->when)
		return left->when < right->when ? -1 : 1;
	return left->serial < right->serial ? -1 : left->serial > right->serial;
}

void loop_at(struct loop *loop, u64 when, loop_fn fn, void *data)
{
	struct timer *timer = g_new(struct timer, 1);

	*timer = (struct timer){ MAX(when, loop->now), loop->serial++, { fn, data } };
	g_sequence_insert_sorted(loop->timers, timer, by_time, NULL);
}

void loop_hold(struct loop *loop)
{
	loop->holds++;
}

void loop_release(struct loop *loop)
{
	loop->holds--;
}

void loop_stop(struct loop *loop)
{
	loop->stopped = true;
}

void loop_fail(struct loop *loop, GError *error)
{
	if (loop->error)
		g_error_free(error);
	else
		loop->error = error;
	loop_stop(loop);
}

static u64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void set_alarm(struct loop *loop, u64 when)
{
	u64 absolute = loop->epoch + when;
	const struct itimerspec alarm = {
		.it_value = { (time_t)(absolute / NSEC_PER_SEC), (long)(absolute % NSEC_PER_SEC) },
	};

	if (when != loop->alarm_at && timerfd_settime(loop->alarm, TFD_TIMER_ABSTIME, &alarm, NULL))
		fail_with_errno(loop, "cannot set a timer");
	loop->alarm_at = when;
}

static void fire_timers(struct loop *loop)
{
	while (!loop->stopped && !g_sequence_is_empty(loop->timers)) {
		GSequenceIter *first = g_sequence_get_begin_iter(loop->timers);
		struct timer timer = *(struct timer *)g_sequence_get(first);

		if (timer.when > loop->now) {
			set_alarm(loop, timer.when);
			return;
		}
		g_sequence_remove(first);
		timer.callback.fn(timer.callback.data);
	}
}

static void wait_for_events(struct loop *loop)
{
	struct epoll_event events[EVENTS_AT_ONCE];
	int n = epoll_wait(loop->epoll, events, EVENTS_AT_ONCE, -1);

	if (n < 0 && errno != EINTR)
		fail_with_errno(loop, "cannot wait for events");
	loop->now = monotonic_ns() - loop->epoch;
	for (int i = 0; i < n && !loop->stopped; i++) {
		const struct callback *watch = events[i].data.ptr;

		watch->fn(watch->data);
	}
}

bool loop_run(struct loop *loop, GError **error)
{
	/* Whatever the set-up left for the kernel to do should not count against the first flows. */
	g_usleep(SETTLE_US);
	loop->epoch = monotonic_ns();
	fire_timers(loop);
	while (loop->holds && !loop->stopped) {
		wait_for_events(loop);
		fire_timers(loop);
	}
	if (!loop->error)
		return true;
	g_propagate_error(error, g_steal_pointer(&loop->error));
	return false;
}
