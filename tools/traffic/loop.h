/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event loop with nanosecond timers. GLib's counts milliseconds, and polls
 * every descriptor on each turn.
 */
#ifndef ROCELAB_LOOP_H
#define ROCELAB_LOOP_H

#include <glib.h>
#include <linux/math64.h>

#include "scenario/auto.h"

/* The exit status of a run that a signal ended, as a shell would report Ctrl-C. */
#define EXIT_INTERRUPTED 130

struct loop;
typedef void (*loop_fn)(void *data);

/* From now until it is freed, SIGINT, SIGTERM and SIGHUP make the loop fail. */
struct loop *loop_new(GError **error);
void loop_free(struct loop *loop);
DEFINE_AUTO_FREE(loop)

/* Nanoseconds from the start of loop_run() to when the loop last woke. 0 before it. */
u64 loop_now(const struct loop *loop);

/* CLOCK_MONOTONIC at the start of loop_run(), in nanoseconds. */
u64 loop_epoch(const struct loop *loop);

/* Calls @fn once. Timers for the same moment fire in the order in which they were set. */
void loop_at(struct loop *loop, u64 when, loop_fn fn, void *data);

/* Calls @fn whenever @fd can be read, until it is unwatched or closed. */
void loop_watch(struct loop *loop, int fd, loop_fn fn, void *data);
void loop_unwatch(struct loop *loop, int fd);

/* The loop runs for as long as something holds it. Timers and watches alone do not. */
void loop_hold(struct loop *loop);
void loop_release(struct loop *loop);

void loop_stop(struct loop *loop);

/* Stops the loop and takes @error, which loop_run() returns. */
void loop_fail(struct loop *loop, GError *error);

bool loop_run(struct loop *loop, GError **error);

#endif
