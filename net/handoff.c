// SPDX-License-Identifier: GPL-2.0
/*
 * A veth puts each frame on the receive backlog of the CPU that sends it. Two
 * CPUs' backlogs are not served in order, and a full one drops. A cable does
 * neither, so frames wait at its end until it is safe to hand them over.
 */

#include <net/hotdata.h>

#include "lossless.h"

/* As RFS does to move a flow: has the last CPU received all that we gave it? */
static bool last_cpu_drained(struct lossless_handoff *handoff)
{
#ifdef CONFIG_RPS
	const struct softnet_data *sd = &per_cpu(softnet_data, handoff->cpu);

	if (!handoff->fenced) {
		handoff->fence = READ_ONCE(sd->input_queue_tail);
		handoff->fenced = true;
	}
	return (int)(READ_ONCE(sd->input_queue_head) - handoff->fence) >= 0 ||
	       !cpu_online(handoff->cpu);
#else
	return true;
#endif
}

bool lossless_handoff_ready(struct lossless_port *port)
{
	const struct softnet_data *sd = this_cpu_ptr(&softnet_data);
	struct lossless_handoff *handoff = &port->handoff;
	int cpu = smp_processor_id();

	if (cpu != handoff->cpu && !last_cpu_drained(handoff))
		return false;

	/* Half, since frames are dequeued in bulk before any is sent. */
	if (skb_queue_len_lockless(&sd->input_pkt_queue) > READ_ONCE(net_hotdata.max_backlog) / 2) {
		lossless_wake(port);
		return false;
	}

	handoff->cpu = cpu;
	handoff->fenced = false;
	return true;
}
