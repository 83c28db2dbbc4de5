// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded in the sim engine, to tell its kernel when a program spins on completion
 * queues. The kernel can find that out alone, but at a hundred times the cost, and
 * not through an interpreter.
 */

#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <unistd.h>

#include "kernel/hooks.h"

/* A program that waits for events also finds a queue empty, but not this often. */
#define EMPTY_LAPS 16

/* The provider's own. A guest has one provider. */
static typeof(((struct ibv_context_ops *)0)->poll_cq) poll_cq;
static typeof(((struct verbs_context *)0)->create_cq_ex) create_cq_ex;
static typeof(((struct ibv_cq_ex *)0)->start_poll) start_poll;

/* Brent's way to find a cycle: it may go round any number of queues. */
static __thread struct {
	const void *marker;
	unsigned long since_marker;
	unsigned long patience;
	unsigned int laps;
} empty;

static void note_poll(const void *queue, int was_empty)
{
	if (!was_empty) {
		empty = (typeof(empty)){};
	} else if (queue == empty.marker) {
		empty.since_marker = 0;
		if (++empty.laps % EMPTY_LAPS == 0)
			syscall(SIM_CALL_AWAIT_COMPLETION);
	} else if (++empty.since_marker > empty.patience) {
		empty = (typeof(empty)){ .marker = queue, .patience = 2 * empty.patience + 1 };
	}
}

static int noting_poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *completions)
{
	int found = poll_cq(cq, count, completions);

	note_poll(cq, !found);
	return found;
}

static int noting_start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attributes)
{
	int result = start_poll(cq, attributes);

	note_poll(cq, result == ENOENT);
	return result;
}

static struct ibv_cq_ex *noting_create_cq_ex(struct ibv_context *context,
					     struct ibv_cq_init_attr_ex *attributes)
{
	struct ibv_cq_ex *cq = create_cq_ex(context, attributes);

	if (cq) {
		start_poll = cq->start_poll;
		cq->start_poll = noting_start_poll;
	}
	return cq;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	/* RTLD_NEXT would miss a library that a plugin has brought in. */
	void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
	typeof(&ibv_open_device) open_device = dlsym(library, "ibv_open_device");
	struct ibv_context *context = open_device(device);
	struct verbs_context *extended;

	if (!context)
		return NULL;
	poll_cq = context->ops.poll_cq;
	context->ops.poll_cq = noting_poll_cq;

	extended = verbs_get_ctx_op(context, create_cq_ex);
	if (extended) {
		create_cq_ex = extended->create_cq_ex;
		extended->create_cq_ex = noting_create_cq_ex;
	}
	return context;
}
