/* SPDX-License-Identifier: GPL-2.0 */
/* Each port's lossless qdisc. */
#ifndef ROCELAB_QDISC_H
#define ROCELAB_QDISC_H

#include "fabric.h"

/* Creates the qdisc or changes it. Whatever is not @given goes back to its default. */
bool qdisc_set(struct fabric *fabric, u32 port, const struct lossless_settings *given,
	       GError **error);

/* Sizes a switch's pool. It has to hold what the ports set aside at that moment. */
bool qdisc_set_pool(struct fabric *fabric, u32 node, u64 pool, u64 shared_headroom,
		    GError **error);

/* Restarts the port's peaks, and its pool's, from what is held now. */
bool qdisc_clear_peaks(struct fabric *fabric, u32 port, GError **error);

/* Begins a request about a port's qdisc, up to its options. */
struct nlmsghdr *qdisc_request(u16 type, u16 flags, u32 port);

/* Frees whatever the port holds. */
void qdisc_remove(struct fabric *fabric, u32 port);

#endif
