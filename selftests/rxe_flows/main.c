// SPDX-License-Identifier: GPL-2.0
/* Verbs traffic for the selftests, from one process that never spins. */
#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "flows.h"

#define NSEC_PER_SEC	1000000000
#define MAX_FLOWS	16384
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define KEY(name)	{ #name "=", &set.name }

static const char usage[] =
	"Usage: rxe_flows [KEY=NUMBER... write|send|read SOURCE SINK]...\n"
	"\n"
	"Moves checked data between rxe devices, each in the namespace of its own name.\n"
	"A key holds for the flows after it:\n"
	"  bytes=1000000 size=65536 (a message) depth=8 copies=1 (queue pairs) tclass=106\n"
	"  timeout=14 retries=7 psn=0xffff00 ipv6=0 uc=0 mtu=3 (an enum ibv_mtu)\n"
	"  warm_us=0 (bytes before then are not counted) time_us=60000000 (all stops)\n"
	"  gated=0 (1 waits for input before it starts)\n"
	"Prints \"ready\" and the first source's queue pair number, then at the end\n"
	"N.status, N.done, N.corrupt, N.bytes and N.ns for each flow.\n"
	"On SIGUSR1 it destroys its queue pairs, prints \"destroyed\" and waits to be killed.\n";

static struct settings set = {
	.bytes = 1000000, .size = 65536, .depth = 8, .copies = 1, .tclass = 106, .timeout = 14,
	.retries = 7, .psn = 0xffff00, .mtu = IBV_MTU_1024, .time_us = 60000000,
};

static struct flow flows[MAX_FLOWS];
static size_t flow_count;

static bool parse_key(const char *word)
{
	static const struct {
		const char *name;
		uint64_t *value;
	} keys[] = {
		KEY(bytes), KEY(size), KEY(depth), KEY(copies), KEY(tclass), KEY(timeout),
		KEY(retries), KEY(psn), KEY(ipv6), KEY(uc), KEY(warm_us), KEY(time_us), KEY(gated),
		KEY(mtu),
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		size_t length = strlen(keys[i].name);
		char *end;

		if (strncmp(word, keys[i].name, length) == 0) {
			*keys[i].value = strtoull(word + length, &end, 0);
			return end > word + length && !*end && set.size && set.depth;
		}
	}
	return false;
}

static bool parse_flow(char **words)
{
	static const char *const verbs[] = {
		[IBV_WR_RDMA_WRITE] = "write", [IBV_WR_SEND] = "send", [IBV_WR_RDMA_READ] = "read",
	};
	size_t verb = 0;

	while (verb < ARRAY_SIZE(verbs) && !(verbs[verb] && strcmp(verbs[verb], words[0]) == 0))
		verb++;
	if (verb == ARRAY_SIZE(verbs) || !words[1] || !words[2] ||
	    set.copies > MAX_FLOWS - flow_count)
		return false;

	for (uint64_t i = 0; i < set.copies; i++) {
		struct flow *flow = &flows[flow_count++];

		flow->set = set;
		flow->verb = verb;
		flow->source.host = host_open(words[1]);
		flow->sink.host = host_open(words[2]);
		flow_connect(flow);
	}
	return true;
}

/* Since the first call. */
static uint64_t elapsed(void)
{
	static struct timespec start;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (!start.tv_sec && !start.tv_nsec)
		start = now;
	return (now.tv_sec - start.tv_sec) * NSEC_PER_SEC + now.tv_nsec - start.tv_nsec;
}

static void drain(struct host *host)
{
	struct ibv_cq *cq;
	struct ibv_wc wc;
	uint64_t now = elapsed();
	void *context;

	if (ibv_get_cq_event(host->channel, &cq, &context) || ibv_req_notify_cq(cq, 0))
		errx(1, "%s has gone", host->name);
	ibv_ack_cq_events(cq, 1);
	/* Bounded, so that a flow which never waits starves no other. */
	for (int i = 0; i < cq->cqe && ibv_poll_cq(cq, 1, &wc) == 1; i++)
		flow_complete(&wc, now);
}

/* A third of them fail first, and a third are reset. Their device may have gone. */
static void destroy_queue_pairs(int number)
{
	for (size_t i = 0; i < 2 * flow_count; i++) {
		struct ibv_qp *qp = i % 2 ? flows[i / 2].sink.qp : flows[i / 2].source.qp;
		struct ibv_qp_attr attr = { .qp_state = i % 3 == 1 ? IBV_QPS_ERR : IBV_QPS_RESET };

		if (i % 3)
			ibv_modify_qp(qp, &attr, IBV_QP_STATE);
		ibv_destroy_qp(qp);
	}
	puts("destroyed");
	fflush(stdout);
	for (;;)
		pause();
}

/* SIGUSR1 is let in only while this waits, so that its handler interrupts no verb. */
static void run(uint64_t deadline)
{
	struct pollfd fds[MAX_HOSTS];
	size_t over = 0;
	sigset_t none;

	sigemptyset(&none);
	for (int i = 0; i < host_count; i++)
		fds[i] = (struct pollfd) { .fd = hosts[i].channel->fd, .events = POLLIN };

	for (uint64_t now = elapsed(); over < flow_count && now < deadline; now = elapsed()) {
		struct timespec left = { (time_t)((deadline - now) / NSEC_PER_SEC),
					 (long)((deadline - now) % NSEC_PER_SEC) };

		if (ppoll(fds, host_count, &left, &none) < 0)
			err(2, "poll");
		for (int i = 0; i < host_count && elapsed() <= deadline; i++)
			if (fds[i].revents)
				drain(&hosts[i]);
		while (over < flow_count && flow_is_over(&flows[over]))
			over++;
	}
}

static void report(size_t n, const struct flow *flow)
{
	printf("%zu.status %s\n", n, ibv_wc_status_str(flow->status));
	printf("%zu.done %d\n", n, !flow->status && flow_is_over(flow));
	printf("%zu.corrupt %" PRIu64 "\n", n, flow->corrupt);
	printf("%zu.bytes %" PRIu64 "\n", n, flow->counted_bytes);
	printf("%zu.ns %" PRIu64 "\n", n, flow->end_ns);
}

int main(int argc, char **argv)
{
	sigset_t destroy;

	sigemptyset(&destroy);
	sigaddset(&destroy, SIGUSR1);
	sigprocmask(SIG_BLOCK, &destroy, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = destroy_queue_pairs }, NULL);

	for (int i = 1; i < argc; i++) {
		if (parse_key(argv[i]))
			continue;
		if (!parse_flow(argv + i))
			errx(2, "bad word: %s\n%s", argv[i], usage);
		i += 2;
	}
	if (!flow_count)
		errx(2, "no flow\n%s", usage);

	printf("ready %u\n", flows[0].source.qp->qp_num);
	fflush(stdout);
	if (set.gated && getchar() == EOF)
		errx(2, "no input");
	elapsed();
	for (size_t i = 0; i < flow_count; i++)
		flow_post(&flows[i]);
	run(set.time_us * 1000);
	for (size_t i = 0; i < flow_count; i++)
		report(i, &flows[i]);
	return 0;
}
