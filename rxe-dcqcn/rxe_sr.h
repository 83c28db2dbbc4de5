/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Selective repeat, as a layer under the RC transport. Each end numbers all it
 * sends (requests, responses and ACKs alike) and keeps a copy until the other
 * reports it. The other end puts packets back in order before the responder or
 * completer sees them. Those stay as they are, and see a path without loss.
 * Whatever this layer gives up on, their go-back-N still recovers.
 */
#ifndef RXE_SR_H
#define RXE_SR_H

#include <linux/hrtimer.h>
#include <linux/spinlock.h>

#include "rxe_spray.h"
#include "rxe_sr_board.h"
#include "rxe_sr_order.h"

/* The longest that an arrival goes unreported, in ticks of the link. */
#define RXE_SR_REPORT_TICKS	4

struct ib_qp_attr;
struct rxe_pkt_info;
struct rxe_qp;
struct rxe_task;
struct sk_buff;

enum rxe_sr_state {
	RXE_SR_OFF,
	RXE_SR_ASKING,		/* data waits for the peer's hello */
	RXE_SR_UNANSWERED,	/* we send standard packets, unless a hello still comes */
	RXE_SR_ACTIVE,
};

/* Times are in ns. */
struct rxe_sr {
	enum rxe_sr_state state;
	spinlock_t lock;	/* guards all this; is taken before the device's, and not to send */
	struct hrtimer timer;	/* for the earliest deadline; only wakes the send task */
	bool timer_fired;

	u32 epoch;
	u32 peer_epoch;
	u32 hellos;
	u64 hello_due;

	struct sr_board board;
	struct rxe_spray spray;
	u64 rtt;		/* the latest, or 0 */
	u64 min_rtt;
	u32 window;		/* bytes */
	u32 unasked;		/* bytes sent since a packet asked for a report */
	bool requester_waits;
	bool responder_waits;
	bool probe;		/* the next resend ignores the window */
	bool stalled;		/* for as long as the RC timeout */
	bool resting;		/* the peer seems dead: no resends until there is news */

	struct sr_order order;
	u64 arrived;		/* the last packet */
	u64 report_due;
};

#define rxe_sr_state(qp)	READ_ONCE((qp)->sr.state)
#define rxe_sr_tag(pkt)		be32_to_cpu(((struct rxe_bth *)(pkt)->hdr)->apsn)
#define rxe_sr_on(qp)		unlikely(rxe_sr_state(qp) != RXE_SR_OFF)

/* rxe_sr.c */
void rxe_sr_init(struct rxe_qp *qp);
u32 rxe_sr_span(struct rxe_qp *qp, const struct ib_qp_attr *attr, int mask);
void **rxe_sr_alloc(u32 span);
void rxe_sr_start(struct rxe_qp *qp, void **slots, u32 span);
void rxe_sr_stop(struct rxe_qp *qp);
bool rxe_sr_work(struct rxe_qp *qp);
void rxe_sr_arm(struct rxe_qp *qp, u64 deadline);
void rxe_sr_say_hello(struct rxe_qp *qp, u8 flags, u32 echo);
void rxe_sr_peer_is_standard(struct rxe_qp *qp);
void rxe_sr_message(struct rxe_pkt_info *pkt);

/* rxe_sr_packet.c */
struct sk_buff *rxe_sr_build(struct rxe_qp *qp, struct rxe_pkt_info *pkt, u8 opcode, u32 length);
void rxe_sr_transmit(struct sk_buff *skb, struct rxe_pkt_info *pkt, u16 entropy);
void rxe_sr_send_message(struct rxe_qp *qp, const struct sr_message *message);
bool rxe_sr_read_message(struct rxe_pkt_info *pkt, struct sr_message *message);

/* rxe_sr_send.c */
bool rxe_sr_may_send(struct rxe_task *task);
bool rxe_sr_send(struct sk_buff *skb, struct rxe_pkt_info *pkt);
bool rxe_sr_resend(struct rxe_qp *qp);
void rxe_sr_sample_rtt(struct rxe_qp *qp, u64 rtt);
bool rxe_sr_take_report(struct rxe_qp *qp, u32 expected, const struct sr_message *message);
void rxe_sr_check_losses(struct rxe_qp *qp, u64 now);
void rxe_sr_wake_senders(struct rxe_qp *qp);
void rxe_sr_drop_sent(struct rxe_qp *qp);
u64 rxe_sr_last_progress(struct rxe_qp *qp);

/* rxe_sr_recv.c */
bool rxe_sr_is_trimmed(struct rxe_pkt_info *pkt);
void rxe_sr_trimmed(struct rxe_pkt_info *pkt);
bool rxe_sr_receive(struct sk_buff *skb);
void rxe_sr_report(struct rxe_qp *qp);
void rxe_sr_drop_held(struct rxe_qp *qp);

#endif
