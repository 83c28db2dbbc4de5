/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between the supported kernels that our own files meet.
 * They are written for the newest, and Kbuild includes this before each.
 */
#ifndef _LOSSLESS_COMPAT_H
#define _LOSSLESS_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)

/* Before the macros, in case a stable update gains a function of the same name. */
#include <linux/hrtimer.h>
#include <linux/workqueue.h>

static inline void compat_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup			compat_hrtimer_setup

#ifndef timer_container_of
#define timer_container_of		from_timer
#endif

/* It is the default. */
#define WQ_PERCPU			0

/* RTNL alone covers a device's operations: it has no lock of its own. */
#define netdev_lock_ops(dev)		((void)(dev))
#define netdev_unlock_ops(dev)		((void)(dev))
#define netif_get_link_ksettings	__ethtool_get_link_ksettings

/* A designated initialiser for a struct flowi4. */
#define FLOWI4_DSCP(ip)			.flowi4_tos = (ip)->tos & INET_DSCP_MASK

/* The statistics take the count from the skb itself. */
#define qdisc_set_pkt_segs(skb, segs)	((void)(skb), (void)(segs))

#else

#include <net/netdev_lock.h>

#define FLOWI4_DSCP(ip)			.flowi4_dscp = ip4h_dscp(ip)
#define qdisc_set_pkt_segs(skb, segs)	(qdisc_skb_cb(skb)->pkt_segs = (segs))

#endif
#endif
