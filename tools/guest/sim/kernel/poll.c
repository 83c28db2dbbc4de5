// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that wait by asking again: for the time, or for something that is not ready.
 *
 * Every call is free until a thread is seen to go round such a loop. From then on each
 * one sleeps for a small part of the wait so far, so that a wait of any length takes
 * few calls and ends at most that part late.
 */

#include <linux/hrtimer.h>
#include <linux/jhash.h>
#include <linux/sched.h>
#include <asm/unistd.h>
#include <sysdep/ptrace.h>

#include "sim.h"

/* A loop is 8 calls that find the thread exactly as it was, or 16,384 of any kind. */
#define SUSPICION_LIMIT		16384
#define SUSPICION_SAME_STATE	(SUSPICION_LIMIT / 8)
#define STACK_BYTES		256

#define LATENESS_SHIFT		6
#define MAX_STEP_NS		(100 * NSEC_PER_MSEC)
#define FINE_STEP_NS		10
#define COARSE_STEP_NS		NSEC_PER_USEC

/* A loop of calls that succeed, such as reading a counter, shows only by its length. */
#define BUSY_CALLS		200000
#define CALLS_PER_FORK		1000
#define BUSY_STEP_NS		NSEC_PER_MSEC
#define MAX_BUSY_DOUBLINGS	10

void sleep_for(ktime_t time)
{
	set_current_state(TASK_INTERRUPTIBLE);
	schedule_hrtimeout(&time, HRTIMER_MODE_REL);
}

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

/* @detail tells apart the calls that a wrapper makes from one instruction. */
static void note_poll(struct sim_thread *thread, const struct uml_pt_regs *regs, u32 detail,
		      s64 min_step)
{
	struct sim_site seen = { jhash_3words(UPT_IP(regs), UPT_SP(regs), detail, 0) };
	struct sim_site *site = thread->sites;
	ktime_t now = ktime_get();

	seen.state = hash_state(regs);
	while (site < thread->sites + SIM_SITES && site->place != seen.place)
		site++;
	if (site == thread->sites + SIM_SITES) {
		if (thread->suspicion >= SUSPICION_LIMIT)
			forget_polls(thread);
		thread->sites[thread->next_site++ % SIM_SITES] = seen;
		return;
	}

	if (thread->suspicion < SUSPICION_LIMIT) {
		thread->suspicion += site->state == seen.state ? SUSPICION_SAME_STATE : 1;
		thread->polling_since = now;
		*site = seen;
		return;
	}
	sleep_for(clamp((now - thread->polling_since) >> LATENESS_SHIFT, min_step, MAX_STEP_NS));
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

	note_poll(thread, regs, 0, FINE_STEP_NS);
	note_call(1);
	now = ktime_get_raw_ns();
	UPT_AX(regs) = lower_32_bits(now);
	UPT_DX(regs) = upper_32_bits(now);
	return true;
}

/* The least that a loop of this call should sleep, or 0 if the call got something done. */
static s64 poll_step(long call, long result)
{
	switch (call) {
	case __NR_clock_gettime:
		return FINE_STEP_NS;
	case __NR_gettimeofday:
	case __NR_time:
	case __NR_times:
	case __NR_getrusage:
		return COARSE_STEP_NS;
	case __NR_sched_yield:
	case __NR_poll:
	case __NR_ppoll:
	case __NR_select:
	case __NR_pselect6:
	case __NR_epoll_wait:
	case __NR_epoll_pwait:
	case __NR_epoll_pwait2:
	case __NR_wait4:
		return result <= 0 ? FINE_STEP_NS : 0;
	default:
		return result == -EAGAIN ? FINE_STEP_NS : 0;
	}
}

void sim_syscall_done(struct sim_thread *thread, struct uml_pt_regs *regs)
{
	long call = UPT_SYSCALL_NR(regs);
	s64 step = poll_step(call, UPT_AX(regs));

	/* A call that has slept is no part of a spin. */
	if (step && ktime_get() == thread->stopped_at) {
		note_poll(thread, regs, UPT_DI(regs) + UPT_SI(regs), step);
	} else {
		forget_polls(thread);
		made_progress = true;
	}
	note_call(call == __NR_execve || call == __NR_clone ? CALLS_PER_FORK : 1);
}
