// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a program that spins on memory from one that computes.
 *
 * We step through it and note each word that it touches. If the registers come back
 * to what they were and no word has changed, then it will go round until someone
 * else changes one. That is a proof, so it does not matter when the host happened
 * to interrupt the program, as long as we always leave it at the same instruction.
 *
 * A loop that counts its rounds never repeats. We know it by its reading the same few
 * words of RDMA or shared memory over and over.
 */

#include <linux/mm.h>
#include <linux/sched.h>
#include <asm/processor-flags.h>
#include <registers.h>

#include "sim.h"

/* Reads of shared words, none of them new, that make a counting loop. */
#define COUNTING_READS 48

struct state {
	unsigned long gp[MAX_REG_NR];
};

struct lap {
	struct state start;
	unsigned long fp[FP_SIZE];
	unsigned int steps;
	struct state rest;		/* where to leave it */
	struct watches touched;
	bool overflowed;
};

/* One probe runs at a time, and never sleeps. */
static struct lap lap;
static struct state now;
static struct watches shared;
static unsigned int shared_rereads;

static bool same_state(const struct state *a, const struct state *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static void read_state(int pid)
{
	host_registers(pid, now.gp);
	now.gp[HOST_EFLAGS] &= ~(X86_EFLAGS_TF | X86_EFLAGS_RF);
}

static void start_lap(int pid)
{
	lap.start = now;
	lap.rest = now;
	lap.steps = 0;
	lap.touched.count = 0;
	lap.overflowed = false;
	get_fp_registers(pid, lap.fp);
}

/* The outermost frame, where a loop holds none of its callees' locks. */
static bool rests_better(const struct state *a, const struct state *b)
{
	if (a->gp[HOST_SP] != b->gp[HOST_SP])
		return a->gp[HOST_SP] > b->gp[HOST_SP];
	if (a->gp[HOST_IP] != b->gp[HOST_IP])
		return a->gp[HOST_IP] < b->gp[HOST_IP];
	return memcmp(a, b, sizeof(*a)) < 0;
}

/* Returns 1 if @word is new, 0 if it is known, or an error. */
static int add_watch(struct watches *watches, const u64 *word)
{
	for (unsigned int i = 0; i < watches->count; i++)
		if (watches->at[i].word == word)
			return 0;
	if (watches->count == MAX_WATCHED)
		return -ENOSPC;
	watches->at[watches->count++] = (struct watch){ word, *word };
	return 1;
}

/* Whether a device or another process can write there. */
static bool is_shared(unsigned long address, const u64 *word)
{
	struct vm_area_struct *vma;

	if (folio_maybe_dma_pinned(virt_to_folio(word)))
		return true;
	guard(rcu)();
	vma = vma_lookup(current->mm, address);
	return vma && (vma->vm_flags & VM_SHARED);
}

/* Returns false if the program is plainly working its way through memory. */
static bool note_operand(unsigned long address, int size)
{
	for (unsigned long at = ALIGN_DOWN(address, 8); at < address + size; at += 8) {
		const u64 *word = peek(at);
		int added;

		if (!word)
			continue;
		lap.overflowed |= add_watch(&lap.touched, word) < 0;
		if (!is_shared(at, word))
			continue;
		added = add_watch(&shared, word);
		if (added < 0)
			return false;
		shared_rereads = added ? 0 : shared_rereads + (at <= address);
	}
	return true;
}

static bool lap_changed_nothing(int pid)
{
	static unsigned long fp[FP_SIZE];

	get_fp_registers(pid, fp);
	return !lap.overflowed && !watches_changed(lap.touched.at, lap.touched.count) &&
	       !memcmp(fp, lap.fp, sizeof(fp));
}

static enum verdict bring_to_rest(int pid, int *status, struct watches *watches)
{
	while (!same_state(&now, &lap.rest)) {
		if (!lap.steps--)
			return VERDICT_WORKING;
		if (!host_step(pid, status))
			return VERDICT_TRAPPED;
		read_state(pid);
	}
	*watches = lap.touched;
	return VERDICT_FIXED;
}

enum verdict probe(int pid, int *status, unsigned int max_steps, struct watches *watches)
{
	unsigned int lap_limit = max_steps / 2;

	shared.count = 0;
	shared_rereads = 0;
	read_state(pid);
	start_lap(pid);

	while (max_steps--) {
		unsigned long address;
		int size = decode_operand(now.gp, &address);

		if (size < 0 || (size && !note_operand(address, size)))
			return VERDICT_WORKING;
		if (!host_step(pid, status))
			return VERDICT_TRAPPED;
		read_state(pid);
		lap.steps++;
		if (rests_better(&now, &lap.rest))
			lap.rest = now;

		if (same_state(&now, &lap.start) && lap_changed_nothing(pid))
			return bring_to_rest(pid, status, watches);
		/* We may have caught it on its way into the loop. */
		if (same_state(&now, &lap.start) || lap.steps == lap_limit)
			start_lap(pid);
		if (shared_rereads >= COUNTING_READS && max_steps < lap_limit / 2) {
			*watches = shared;
			return VERDICT_COUNTING;
		}
	}
	return VERDICT_WORKING;
}
