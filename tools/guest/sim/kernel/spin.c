// SPDX-License-Identifier: GPL-2.0
/* Programs that wait without entering the kernel: by spinning on memory. */

#include <linux/sched.h>
#include <os.h>

#include "sim.h"

/*
 * How long a thread runs, by the host's clock, before we probe it. Each probe that
 * finds it working doubles the wait, so that computing is slowed by a tenth at most.
 */
#define FIRST_QUANTUM_NS	(20 * NSEC_PER_MSEC)
#define SPINNER_QUANTUM_NS	(50 * NSEC_PER_USEC)
#define MAX_QUANTUM_NS		(500 * NSEC_PER_MSEC)
#define MIN_STEPS		512
#define NS_PER_STEP		(100 * NSEC_PER_USEC)

/* A loop that we cannot make out gets this much of the host's CPU for each step of time. */
#define LONG_RUN_NS		(5 * NSEC_PER_SEC)
#define LONG_RUN_STEP_NS	NSEC_PER_SEC

/* In case a watched page is unmapped or copied, which no watch would show. */
#define FIXED_SLEEP_NS		(8 * NSEC_PER_SEC)
/* A counting loop may be counting towards a timeout. */
#define COUNTING_SLEEP_NS	(10 * NSEC_PER_USEC)

/* The wait status of a process that SIGALRM has stopped. */
#define STATUS_PREEMPTED	(SIGALRM << 8 | 0x7f)
#define VERDICT_LONG_RUN	(-1)

/* From sim_wait() to sim_preempted(), between which nothing else runs. */
static struct watches found;

static int wait_and_probe(struct sim_thread *thread, int pid, int *status, u64 quantum)
{
	int stopped = host_wait(pid, status, quantum);

	if (stopped)
		return stopped;
	os_alarm_process(pid);
	stopped = host_wait(pid, status, -1);
	if (stopped < 0 || *status != STATUS_PREEMPTED)
		return stopped;

	thread->verdict = probe(pid, status, max(quantum / NS_PER_STEP, MIN_STEPS), &found);
	if (thread->verdict != VERDICT_TRAPPED)
		*status = STATUS_PREEMPTED;
	return stopped;
}

int sim_wait(struct sim_thread *thread, int pid, int *status)
{
	u64 quantum = thread->has_spun ? SPINNER_QUANTUM_NS : FIRST_QUANTUM_NS;
	int stopped;

	host_share_cpu(pid);
	thread->verdict = VERDICT_TRAPPED;
	stopped = wait_and_probe(thread, pid, status,
				 min(quantum << min(thread->misses, 16), MAX_QUANTUM_NS));
	if (thread->verdict != VERDICT_WORKING) {
		/* A signal of ours that lost a race says nothing about the program. */
		if (thread->verdict != VERDICT_TRAPPED || *status != STATUS_PREEMPTED)
			thread->misses = 0;
		return stopped;
	}

	if (!thread->misses++)
		thread->run_start_ns = host_cpu_ns(pid);
	else if (host_cpu_ns(pid) - thread->run_start_ns > LONG_RUN_NS)
		thread->verdict = VERDICT_LONG_RUN;
	thread->has_spun &= thread->misses < 4;
	return stopped;
}

/* Returns whether a watched word changed. */
static bool sleep_on_found(struct sim_thread *thread, ktime_t limit)
{
	struct watches watches = found;

	thread->has_spun = true;
	forget_polls(thread);
	return sleep_on_watches(watches.at, watches.count, limit);
}

static void yield_long_run(struct sim_thread *thread)
{
	static bool told;
	char notice[200];

	if (!told)
		os_write_file(HOST_NOTICE_FD, notice, scnprintf(notice, sizeof(notice),
			      "rocelab: %s runs on without a system call; letting virtual time pass, so this run may not repeat exactly\n",
			      current->comm));
	told = true;
	made_progress = true;
	thread->misses = 0;
	sleep_for(LONG_RUN_STEP_NS);
}

void sim_preempted(struct sim_thread *thread)
{
	u64 limit;

	switch (thread->verdict) {
	case VERDICT_FIXED:
		sleep_on_found(thread, FIXED_SLEEP_NS);
		break;
	case VERDICT_COUNTING:
		limit = min(COUNTING_SLEEP_NS << min(thread->idle_rounds, 20), FIXED_SLEEP_NS);
		thread->idle_rounds = sleep_on_found(thread, limit) ? 0 : thread->idle_rounds + 1;
		break;
	case VERDICT_LONG_RUN:
		yield_long_run(thread);
		break;
	}
}
