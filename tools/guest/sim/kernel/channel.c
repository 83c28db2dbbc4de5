// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/host-channel and /dev/host-stdin: two of the host's files, and the only ways in.
 *
 * Reading or writing stops the guest until the host is done, so the host's timing never
 * shows. Only polling the channel lets it in: while a task does that, virtual time goes
 * no faster than the host's, and a command that waits for the next one can afford to.
 */

#include <linux/miscdevice.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <os.h>

#include "sim.h"

/* We look at the channel after this much virtual time, or this many events. */
#define PACE_NS		NSEC_PER_MSEC
#define PACE_EVENTS	4096

static DECLARE_WAIT_QUEUE_HEAD(listeners);

/* When both clocks were last level. */
static s64 virtual_mark, host_mark;

bool channel_is_awaited(void)
{
	return wq_has_sleeper(&listeners);
}

bool channel_keep_pace(u64 sleep_ns)
{
	static unsigned int events;
	s64 target, ahead;

	if (!channel_is_awaited())
		return false;
	target = ktime_get() + sleep_ns;
	if (target - virtual_mark < PACE_NS && ++events % PACE_EVENTS)
		return false;

	ahead = (target - virtual_mark) - (host_now() - host_mark);
	if (host_readable(HOST_CHANNEL_FD, max(ahead, 0))) {
		wake_up_interruptible(&listeners);
		return need_resched();
	}
	virtual_mark = target;
	host_mark = host_now();
	return false;
}

static ssize_t read_from(int fd, char __user *to, size_t size)
{
	char *buffer __free(kfree) = kmalloc(SZ_16K, GFP_KERNEL);
	long done;

	if (!buffer)
		return -ENOMEM;
	done = host_read(fd, buffer, min(size, SZ_16K));
	return done > 0 && copy_to_user(to, buffer, done) ? -EFAULT : done;
}

static ssize_t stdin_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	/* Let the rest finish first, so that a prompt is shown before we wait. */
	sleep_for(1);
	return read_from(HOST_STDIN_FD, to, size);
}

static ssize_t channel_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	/* Time spent stopped is no time to catch up on. */
	if (!host_readable(HOST_CHANNEL_FD, 0) && host_readable(HOST_CHANNEL_FD, -1)) {
		virtual_mark = ktime_get();
		host_mark = host_now();
	}
	return read_from(HOST_CHANNEL_FD, to, size);
}

static ssize_t channel_write(struct file *file, const char __user *from, size_t size,
			     loff_t *position)
{
	char *buffer __free(kfree) = NULL;

	size = min(size, SZ_32K);
	buffer = memdup_user(from, size);
	return IS_ERR(buffer) ? PTR_ERR(buffer) : os_write_file(HOST_CHANNEL_FD, buffer, size);
}

static __poll_t channel_poll(struct file *file, poll_table *wait)
{
	poll_wait(file, &listeners, wait);
	return EPOLLOUT | (host_readable(HOST_CHANNEL_FD, 0) ? EPOLLIN : 0);
}

/* Like a regular file, it always polls as ready. */
static const struct file_operations stdin_operations = {
	.open = stream_open,
	.read = stdin_read,
};

static const struct file_operations channel_operations = {
	.open = stream_open,
	.read = channel_read,
	.write = channel_write,
	.poll = channel_poll,
};

static struct miscdevice stdin_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "host-stdin",
	.fops = &stdin_operations,
	.mode = 0444,
};

static struct miscdevice channel_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "host-channel",
	.fops = &channel_operations,
};

static int __init channel_init(void)
{
	return misc_register(&stdin_device) ?: misc_register(&channel_device);
}
device_initcall(channel_init);
