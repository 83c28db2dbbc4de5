// SPDX-License-Identifier: GPL-2.0
/*
 * lossless_traffic: every sender and receiver of a test in one process, on one clock.
 * Arrivals carry the kernel's timestamps, so they can be read late and in batches.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>

#include "traffic.h"

#define RECEIVE_EVERY	(NSEC_PER_SEC / 50)
/* The kernel turns timestamps on from a work queue. */
#define SETTLE		(NSEC_PER_SEC / 20)

#define for_each_actor(each) \
	for (struct actor *(each) = options.actors; \
	     (each) < options.actors + options.actor_count; (each)++)

static int64_t epoch;
static sig_atomic_t stopped;

int64_t since_start(const struct timespec *realtime)
{
	return realtime->tv_sec * NSEC_PER_SEC + realtime->tv_nsec - epoch;
}

int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return since_start(&time);
}

void report(const struct actor *actor, const char *key, int64_t value)
{
	printf("%s.%s %" PRId64 "\n", actor->name, key, value);
}

/* Send what is due. Gives the time at which to come back, or NEVER when all is sent. */
static int64_t send_due(struct actor *actor, int64_t time)
{
	int64_t end = actor->start + actor->time, due = actor->count;

	if (!actor->kind->send || stopped || time >= end || actor->sent == actor->count) {
		actor->blocked = false;
		return NEVER;
	}
	if (time < actor->start)
		return actor->start;
	if (actor->blocked)
		return end;

	if (actor->every) {
		int64_t bursts = (time - actor->start) / (actor->every * actor->burst) + 1;

		due = MIN(due, bursts * actor->burst);
	}
	if (actor->sent < due)
		actor->sent += actor->kind->send(actor, due - actor->sent);
	actor->blocked = actor->sent < due;
	return actor->blocked ? end : MIN(actor->start + actor->sent * actor->every, end);
}

static bool receive_all(void)
{
	bool any = false;

	for_each_actor(actor)
		if (actor->kind->receive)
			any |= actor->kind->receive(actor);
	return any;
}

static bool all_arrived(void)
{
	for_each_actor(actor)
		if (actor->received < actor->sent)
			return false;
	return true;
}

/* Sleep until then, or until a full socket has room. */
static void sleep_until(int64_t time)
{
	int64_t left = time - now(), wait = MAX(left, 0);
	struct timespec timeout = { wait / NSEC_PER_SEC, wait % NSEC_PER_SEC };
	struct pollfd fds[options.actor_count];
	struct pollfd *fd = fds;

	for_each_actor(actor)
		*fd++ = (struct pollfd){ actor->blocked ? actor->tx : -1, POLLOUT, 0 };
	if (ppoll(fds, options.actor_count, &timeout, NULL) < 0 && errno != EINTR)
		err(1, "ppoll");
	for (int i = 0; i < options.actor_count; i++)
		if (fds[i].revents)
			options.actors[i].blocked = false;
}

static void run(void)
{
	int64_t next_receive = 0, last_activity = 0;

	for (;;) {
		int64_t time = now(), next_send = NEVER;

		for_each_actor(actor) {
			int64_t next = send_due(actor, time);

			next_send = MIN(next_send, next);
		}
		if (next_send != NEVER)
			last_activity = time;
		if (time >= next_receive) {
			next_receive = time + RECEIVE_EVERY;
			if (receive_all())
				last_activity = time;
			if (next_send == NEVER &&
			    (all_arrived() || time - last_activity >= options.linger))
				return;
		}
		sleep_until(MIN(next_send, next_receive));
	}
}

static void stop(int number)
{
	stopped = true;
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	signal(SIGTERM, stop);
	prctl(PR_SET_TIMERSLACK, 1);
	for_each_actor(actor) {
		if (!actor->burst)
			errx(2, "%s: burst must be at least 1", actor->name);
		actor->kind->open(actor);
	}

	epoch = now() + SETTLE;
	printf("epoch %" PRId64 "\n", epoch);
	fflush(stdout);
	run();

	for_each_actor(actor) {
		report(actor, "sent", actor->sent);
		report(actor, "received", actor->received);
		actor->kind->report(actor);
	}
	return 0;
}
