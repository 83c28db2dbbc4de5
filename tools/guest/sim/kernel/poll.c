// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that wait by asking again: for the time, or for something that is not ready.
 *
 * Every call is free until a thread is seen to go round such a loop. From then on each
 * one sleeps a little.
 */

#include <linux/delay.h>
#include <linux/jhash.h>
#include <linux/sched/signal.h>
#include <asm/unistd.h>
#include <sysdep/ptrace.h>

#include "sim.h"

/* A loop is 8 calls that find the thread exactly as it was, or 16,384 of any kind. */
#define SUSPICION_LIMIT		16384
#define SUSPICION_SAME_STATE	(SUSPICION_LIMIT / 8)
#define STACK_BYTES		256

#define COARSE_STEP_NS		NSEC_PER_USEC
#define TRYLOCK_STEP_US		250

/* A loop of calls that succeed, such as reading a counter, shows only by its length. */
#define CALL_WEIGHT		16
#define BUSY_CALLS		(200000 * CALL_WEIGHT)
#define BUSY_STEP_NS		NSEC_PER_MSEC
#define MAX_BUSY_DOUBLINGS	10

void forget_polls(struct sim_thread *thread)
{
	memset(thread->sites, 0, sizeof(thread->sites));
	thread->suspicion = 0;
}

static u32 hash_state(const struct uml_pt_regs *regs)
{
	u32 stack[STACK_BYTES / sizeof(u32)] = {};

	peek_bytes(stack, UPT_SP(regs), sizeof(stack));
	return jhash2(stack, ARRAY_SIZE(stack), jhash(regs->gp, sizeof(regs->gp), 0));
}

/* The latest of the thread's last few polls that was made from @place. */
static const struct sim_site *find_site(const struct sim_thread *thread, u32 place)
{
	for (unsigned int age = 1; age <= SIM_SITES; age++) {
		const struct sim_site *site = &thread->sites[(thread->next_site - age) % SIM_SITES];

		if (site->place == place)
			return site;
	}
	return NULL;
}

/* @detail tells apart the calls that a wrapper makes from one instruction. */
static void note_poll(struct sim_thread *thread, const struct uml_pt_regs *regs, u32 detail,
		      s64 min_step)
{
	struct sim_site seen = {
		.place = jhash_3words(UPT_IP(regs), UPT_SP(regs), detail, 0),
		.state = hash_state(regs),
	};
	const struct sim_site *before = find_site(thread, seen.place);

	if (thread->suspicion < SUSPICION_LIMIT) {
		if (before)
			thread->suspicion += before->state == seen.state ? SUSPICION_SAME_STATE : 1;
		thread->polling_since = ktime_get();
	} else if (before) {
		sleep_for(fine_step(ktime_get() - thread->polling_since, min_step));
	} else {
		forget_polls(thread);
	}
	thread->sites[thread->next_site++ % SIM_SITES] = seen;
}

static unsigned int weight_of(long call)
{
	switch (call) {
	case __NR_write:
	case __NR_ioctl:
		/* The verbs: a large fabric posts any number of requests at once. */
		return 1;
	case __NR_clone:
	case __NR_execve:
		return 1000 * CALL_WEIGHT;
	default:
		return CALL_WEIGHT;
	}
}

static void note_call(unsigned int weight)
{
	static unsigned int calls, doublings;
	static ktime_t instant;
	ktime_t now = ktime_get();

	if (now != instant) {
		instant = now;
		calls = 0;
		doublings = 0;
	}
	calls += weight;
	if (calls < BUSY_CALLS)
		return;

	/* Once it is known for a loop, it need not prove so at length again. */
	calls = BUSY_CALLS - BUSY_CALLS / 20;
	instant = now + (BUSY_STEP_NS << min(doublings++, MAX_BUSY_DOUBLINGS));
	sleep_for(instant - now);
}

int sim_read_tsc(struct sim_thread *thread, struct uml_pt_regs *regs)
{
	static const u8 rdtsc[] = { 0x0f, 0x31 }, rdtscp[] = { 0x0f, 0x01, 0xf9 };
	u8 code[sizeof(rdtscp)] = {};
	u64 now;

	peek_bytes(code, UPT_IP(regs), sizeof(code));
	if (!memcmp(code, rdtsc, sizeof(rdtsc))) {
		UPT_IP(regs) += sizeof(rdtsc);
	} else if (!memcmp(code, rdtscp, sizeof(rdtscp))) {
		UPT_IP(regs) += sizeof(rdtscp);
		UPT_CX(regs) = 0;
	} else {
		return false;
	}

	thread->completion.clock_reads++;
	note_poll(thread, regs, 0, FINE_STEP_NS);
	note_call(CALL_WEIGHT);
	now = ktime_get_raw_ns();
	UPT_AX(regs) = lower_32_bits(now);
	UPT_DX(regs) = upper_32_bits(now);
	return true;
}

/* The least that a loop of this call should sleep, or 0 if it does not read the clock. */
static s64 clock_step(long call)
{
	switch (call) {
	case __NR_clock_gettime:
		return FINE_STEP_NS;
	case __NR_gettimeofday:
	case __NR_time:
	case __NR_times:
	case __NR_getrusage:
		return COARSE_STEP_NS;
	default:
		return 0;
	}
}

/* Even a descriptor that is ready is no progress, until another call deals with it. */
static bool only_asked(long call, long result)
{
	switch (call) {
	case __NR_sched_yield:
	case __NR_poll:
	case __NR_ppoll:
	case __NR_select:
	case __NR_pselect6:
	case __NR_epoll_wait:
	case __NR_epoll_pwait:
	case __NR_epoll_pwait2:
		return result >= 0;
	case __NR_wait4:
		return !result;
	default:
		return result == -EAGAIN;
	}
}

/* Such a call is restarted at once, though the lock's holder may be asleep. */
static bool lost_a_trylock(long result)
{
	return result == -ERESTARTNOINTR && sigisemptyset(&current->pending.signal) &&
	       sigisemptyset(&current->signal->shared_pending.signal);
}

/* A clock is read after the sleep, so that the time it gives is still true. */
void sim_syscall_start(struct sim_thread *thread, struct uml_pt_regs *regs)
{
	s64 step = clock_step(regs->gp[HOST_ORIG_AX]);

	if (step) {
		thread->completion.clock_reads++;
		note_poll(thread, regs, UPT_DI(regs) + UPT_SI(regs), step);
	}
	thread->call_start = ktime_get();
}

void sim_syscall_done(struct sim_thread *thread, struct uml_pt_regs *regs)
{
	long call = UPT_SYSCALL_NR(regs);

	if (call == SIM_CALL_AWAIT_COMPLETION) {
		forget_polls(thread);
		await_completion(thread);
	} else if (lost_a_trylock(UPT_AX(regs))) {
		fsleep(TRYLOCK_STEP_US);
	} else if (only_asked(call, UPT_AX(regs)) && ktime_get() == thread->call_start) {
		note_poll(thread, regs, UPT_DI(regs) + UPT_SI(regs), FINE_STEP_NS);
	} else if (!clock_step(call)) {
		forget_polls(thread);
		leave_completion_wait(thread);
		made_progress = true;
	}
	note_call(weight_of(call));
}
