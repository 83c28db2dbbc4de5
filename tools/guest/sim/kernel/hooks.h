/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What User-Mode Linux calls in the sim engine. Code built against the host's C
 * library includes this too, so it uses plain types.
 *
 * Computing takes no virtual time, and the clock moves only when every task
 * sleeps. A program that waits without sleeping would stop it for good, so we
 * recognise such programs and put them to sleep.
 */
#ifndef SIM_HOOKS_H
#define SIM_HOOKS_H

/* A system call: the caller spins on empty completion queues. */
#define SIM_CALL_AWAIT_COMPLETION 0x51aa

#define SIM_SITES 8

struct page;
struct uml_pt_regs;

/* One for each thread, zeroed at its start. */
struct sim_thread {
	/* poll.c: its latest calls that got nothing done */
	struct sim_site {
		unsigned int place;
		unsigned int state;
	} sites[SIM_SITES];
	unsigned int next_site;
	unsigned int suspicion;
	long long polling_since;
	long long call_start;

	/* completion.c */
	struct sim_completion_wait {
		long long since;
		unsigned int clock_reads;
		int timed_out;		/* no queue moved during its last sleep */
		int looks_elsewhere;
	} completion;

	/* spin.c */
	int verdict;
	int has_spun;
	unsigned int misses;		/* probes in a row that found it working */
	long long run_start_ns;		/* its CPU time at the first of them */
	unsigned int idle_rounds;	/* sleeps in a row that nothing ended early */
};

/* Stands in for waitpid() on the host process of a thread that runs in user mode. */
int sim_wait(struct sim_thread *thread, int pid, int *status);

/* Why it stopped. The last returns whether the fault was a read of the TSC, now done. */
void sim_preempted(struct sim_thread *thread);
void sim_syscall_start(struct sim_thread *thread, struct uml_pt_regs *regs);
void sim_syscall_done(struct sim_thread *thread, struct uml_pt_regs *regs);
int sim_read_tsc(struct sim_thread *thread, struct uml_pt_regs *regs);

/* The CPU is about to sleep for @ns. Returns whether a task was woken instead. */
int sim_idle(unsigned long long ns);

void sim_page_allocated(struct page *page);

#endif
