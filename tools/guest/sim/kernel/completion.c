// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that spin on completion queues, as our preloaded library reports them.
 *
 * They sleep until one of their queues moves. The loop may look at something else
 * as well, so the sleep is limited: loosely at first, and finely for a thread that
 * reads the clock or has once left such a loop with no completion.
 */

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <rdma/rdma_user_rxe.h>

#include "sim.h"

#define LOOSE_STEP_NS	(10 * NSEC_PER_USEC)
/* More reads of the clock than a program makes to time the work between two waits. */
#define CLOCK_IN_LOOP	8

/* What rxe shares with a program, it maps from the verbs device. */
static const u64 *producer_index(const struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_SHARED) || !S_ISCHR(file_inode(vma->vm_file)->i_mode))
		return NULL;
	return peek(vma->vm_start + offsetof(struct rxe_queue_buf, producer_index));
}

static struct watch *watch_queues(unsigned int *count)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct vma_iterator vmas;
	struct watch *watches;

	mmap_read_lock(mm);
	watches = kvmalloc_array(mm->map_count, sizeof(*watches), GFP_KERNEL | __GFP_NOFAIL);
	*count = 0;
	vma_iter_init(&vmas, mm, 0);
	for_each_vma(vmas, vma) {
		const u64 *index = producer_index(vma);

		if (index)
			watches[(*count)++].word = index;
	}
	mmap_read_unlock(mm);
	return watches;
}

void await_completion(struct sim_thread *thread)
{
	struct sim_completion_wait *wait = &thread->completion;
	struct watch *watches;
	unsigned int count;
	ktime_t waited, step;

	if (!wait->timed_out)
		wait->since = ktime_get();
	waited = ktime_get() - wait->since;
	if (wait->looks_elsewhere || wait->clock_reads >= CLOCK_IN_LOOP)
		step = fine_step(waited, FINE_STEP_NS);
	else
		step = clamp(waited, LOOSE_STEP_NS, MAX_STEP_NS);

	watches = watch_queues(&count);
	wait->timed_out = !sleep_on_watches(watches, count, step) && !signal_pending(current);
	wait->clock_reads = 0;
	kvfree(watches);
}

/* The thread has got something done. */
void leave_completion_wait(struct sim_thread *thread)
{
	struct sim_completion_wait *wait = &thread->completion;

	wait->looks_elsewhere |= wait->timed_out;
	wait->timed_out = false;
	wait->clock_reads = 0;
}
