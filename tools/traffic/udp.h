/* SPDX-License-Identifier: GPL-2.0 */
/* Flows of plain datagrams at a fixed rate. Losing some is no failure. */
#ifndef ROCELAB_UDP_H
#define ROCELAB_UDP_H

#include "traffic.h"

struct udp *udp_new(struct traffic *traffic);
void udp_free(struct udp *udp);

bool udp_start(struct udp *udp, struct transfer *transfer, GError **error);

/* The payload of each of a job's datagrams. */
u32 udp_datagram_size(const struct scenario *scenario, const struct job *job);

#endif
