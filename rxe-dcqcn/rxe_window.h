/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXE_WINDOW_H
#define RXE_WINDOW_H

#include <linux/hrtimer.h>

struct rxe_pkt_info;
struct rxe_qp;

/* Belongs to the send task. Times are in ns. */
struct rxe_window {
	struct hrtimer timer;
	u64 started;		/* when the wait for a response began */
	u64 lossy_until;	/* the path is known to lose packets */
	u32 asked_psn;		/* follows the last packet that asked for a response */
	u32 fresh_psn;		/* the first that was never sent */
	u32 backoff;		/* timeouts since the last response */
	bool asked;		/* asked_psn is valid */
};

void rxe_window_init(struct rxe_qp *qp);
void rxe_window_start(struct rxe_qp *qp);
void rxe_window_stop(struct rxe_qp *qp);

bool rxe_window_overrun(struct rxe_pkt_info *pkt);
bool rxe_window_full(struct rxe_qp *qp);
bool rxe_window_wants_ack(struct rxe_qp *qp);
void rxe_window_sent(struct rxe_qp *qp, const struct rxe_pkt_info *pkt);
void rxe_window_rewind(struct rxe_qp *qp);
void rxe_window_response(struct rxe_qp *qp);
void rxe_window_loss(struct rxe_qp *qp);
bool rxe_window_timed_out(struct rxe_qp *qp);
u64 rxe_window_full_timeout(struct rxe_qp *qp);

#endif
