// SPDX-License-Identifier: GPL-2.0
/* Putting a spinning task to sleep until what it reads has changed. */

#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/list.h>
#include <linux/sched.h>

#include "sim.h"

struct sleeper {
	struct list_head list;
	struct task_struct *task;
	const struct watch *watches;
	unsigned int count;
};

static LIST_HEAD(sleepers);

void sleep_for(ktime_t time)
{
	set_current_state(TASK_INTERRUPTIBLE);
	schedule_hrtimeout(&time, HRTIMER_MODE_REL);
}

bool watches_changed(const struct watch *watches, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (*watches[i].word != watches[i].value)
			return true;
	return false;
}

bool sleep_on_watches(struct watch *watches, unsigned int count, ktime_t limit)
{
	struct sleeper sleeper = { .task = current, .watches = watches, .count = count };

	for (unsigned int i = 0; i < count; i++)
		watches[i].value = *watches[i].word;
	list_add_tail(&sleeper.list, &sleepers);
	sleep_for(limit);
	list_del(&sleeper.list);
	return watches_changed(watches, count);
}

/* Time is about to move, so whatever changed has changed at this very instant. */
int sim_idle(unsigned long long ns)
{
	struct sleeper *sleeper;
	bool woken = false;

	list_for_each_entry(sleeper, &sleepers, list)
		if (watches_changed(sleeper->watches, sleeper->count))
			woken |= wake_up_process(sleeper->task);
	if (woken)
		return true;
	host_review_cpu();
	return channel_keep_pace(ns);
}

static int __init sim_init(void)
{
	host_init();
	/* Timers gain their high resolution only at a tick. */
	while (hrtimer_resolution != 1)
		msleep(20);
	return 0;
}
late_initcall(sim_init);
