// SPDX-License-Identifier: GPL-2.0
/* Ending a guest whose programs all wait for something that will never come. */

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/kernel_stat.h>
#include <linux/sched/signal.h>
#include <linux/timer.h>

#include "../../../kernel/time/tick-internal.h"
#include "sim.h"

/* An hour, which outlasts the kernel's own retries and timeouts. */
#define CHECK_INTERVAL_S	10
#define QUIET_CHECKS		360

/* More packets in one interval than an idle network sends. */
#define BUSY_NETWORK		1000

/* Past the kernel's own high-resolution timers, and short of "sleep infinity". */
#define ALARM_MIN_NS		(3LL * CHECK_INTERVAL_S * NSEC_PER_SEC)
#define ALARM_MAX_NS		(7LL * 24 * 3600 * NSEC_PER_SEC)

#define MAX_NAMES		8

bool made_progress;

static bool has_alarm(struct hrtimer_clock_base *base)
{
	struct timerqueue_node *node = timerqueue_getnext(&base->active);

	for (; node; node = timerqueue_iterate_next(node)) {
		ktime_t left = node->expires - base->get_time();

		if (left > ALARM_MIN_NS && left < ALARM_MAX_NS)
			return true;
	}
	return false;
}

/* Whether some program has asked to be woken later. */
static bool alarm_is_set(void)
{
	guard(irqsave)();
	for (int i = 0; i < HRTIMER_MAX_CLOCK_BASES; i++)
		if (has_alarm(&this_cpu_ptr(&hrtimer_bases)->clock_base[i]))
			return true;
	return false;
}

static bool network_was_busy(void)
{
	static unsigned int before;
	unsigned int runs = kstat_softirqs_cpu(NET_RX_SOFTIRQ, 0) - before;

	before += runs;
	return runs > BUSY_NETWORK;
}

/* rocelab looks for this line. */
static void give_up(void)
{
	char names[MAX_NAMES * (TASK_COMM_LEN + 1)] = "";
	struct task_struct *task;
	int length = 0;

	guard(rcu)();
	for_each_process(task)
		if (task->mm && !is_global_init(task))
			length += scnprintf(names + length, sizeof(names) - length, " %s",
					    task->comm);
	pr_emerg("virtual time is stuck: nothing has happened for a virtual hour, and nothing is due; waiting:%s\n",
		 names);
	host_exit();
}

static void check(struct timer_list *timer)
{
	static unsigned int quiet;

	if (network_was_busy() || made_progress || channel_is_awaited() || alarm_is_set())
		quiet = 0;
	else if (++quiet == QUIET_CHECKS)
		give_up();
	made_progress = false;
	mod_timer(timer, jiffies + CHECK_INTERVAL_S * HZ);
}

static int __init stuck_init(void)
{
	static DEFINE_TIMER(timer, check);

	mod_timer(&timer, jiffies + CHECK_INTERVAL_S * HZ);
	return 0;
}
late_initcall(stuck_init);
