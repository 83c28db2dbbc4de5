// SPDX-License-Identifier: GPL-2.0
/*
 * The congestion notification packet, as a ConnectX sends it: UDP source port
 * 0, a BTH with BECN set and PSN 0, 16 zero bytes and the ICRC.
 */
#include "rxe.h"

void rxe_cnp_send(struct rxe_qp *qp)
{
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	struct rxe_pkt_info pkt = {
		.qp = qp,
		.opcode = RXE_OPCODE_CNP,
		.mask = rxe_opcode[RXE_OPCODE_CNP].mask,
		.paylen = rxe_opcode[RXE_OPCODE_CNP].length + RXE_ICRC_SIZE,
	};
	struct sk_buff *skb;

	skb = rxe_init_packet(rxe, &qp->pri_av, pkt.paylen, &pkt);
	if (!skb) {
		rxe_counter_inc(rxe, RXE_CNT_SEND_ERR);
		return;
	}

	memset(pkt.hdr, 0, pkt.paylen);
	bth_init(&pkt, RXE_OPCODE_CNP, 0, 0, 0, IB_DEFAULT_PKEY_FULL, qp->attr.dest_qp_num, 0, 0);
	bth_set_becn(&pkt, 1);
	if (rxe_prepare(&qp->pri_av, &pkt, skb)) {
		rxe_counter_inc(rxe, RXE_CNT_SEND_ERR);
		rxe_put_skb(skb);
		return;
	}
	udp_hdr(skb)->source = 0;
	skb->priority = rxe_cc_get(rxe, cnp_802p_prio);

	if (!rxe_xmit_packet(qp, &pkt, skb))
		rxe_counter_inc(rxe, RXE_CNT_CNP_SENT);
}
