// SPDX-License-Identifier: GPL-2.0
/*
 * From a received packet's netdev to its device. The core's table for this has
 * 32 buckets, which thousands of devices turn into a long search for each packet.
 */
#include <linux/hashtable.h>

#include "rxe.h"

static DEFINE_READ_MOSTLY_HASHTABLE(devices, 12);
static DEFINE_SPINLOCK(devices_lock);

void rxe_lookup_add(struct rxe_dev *rxe)
{
	guard(spinlock)(&devices_lock);
	hash_add_rcu(devices, &rxe->lookup_node, (unsigned long)rxe->cc.ndev);
}

/* The core frees a device only after a grace period. */
void rxe_lookup_remove(struct rxe_dev *rxe)
{
	guard(spinlock)(&devices_lock);
	hash_del_rcu(&rxe->lookup_node);
}

/* Under RCU. The caller must ib_device_put() the result. */
struct rxe_dev *rxe_lookup(const struct net_device *ndev)
{
	struct rxe_dev *rxe;

	hash_for_each_possible_rcu(devices, rxe, lookup_node, (unsigned long)ndev)
		if (rxe->cc.ndev == ndev && ib_device_try_get(&rxe->ib_dev))
			return rxe;
	return NULL;
}
