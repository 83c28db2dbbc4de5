// SPDX-License-Identifier: GPL-2.0
/* Builds, sends and reads the packets of selective repeat. */
#include "rxe.h"

/* A packet to @qp's peer, with @length bytes to fill from the BTH to the ICRC. */
struct sk_buff *rxe_sr_build(struct rxe_qp *qp, struct rxe_pkt_info *pkt, u8 opcode, u32 length)
{
	struct rxe_dev *rxe = to_rdev(qp->ibqp.device);
	struct sk_buff *skb;

	*pkt = (struct rxe_pkt_info) {
		.qp = qp,
		.opcode = opcode,
		.mask = rxe_opcode[opcode].mask,
		.paylen = length + RXE_ICRC_SIZE,
	};
	skb = rxe_init_packet(rxe, &qp->pri_av, pkt->paylen, pkt);
	if (!skb)
		rxe_counter_inc(rxe, RXE_CNT_SEND_ERR);
	return skb;
}

/* Takes what rxe_sr_build() gave. A failure is a loss like any other. */
void rxe_sr_transmit(struct sk_buff *skb, struct rxe_pkt_info *pkt, u16 entropy)
{
	if (!skb)
		return;
	if (rxe_prepare(&pkt->qp->pri_av, pkt, skb)) {
		rxe_counter_inc(pkt->rxe, RXE_CNT_SEND_ERR);
		rxe_put_skb(skb);
		return;
	}
	if (rxe_cc_get(pkt->rxe, spray))
		udp_hdr(skb)->source = htons(RXE_ROCE_V2_SPORT + entropy);
	if (pkt->opcode == SR_OPCODE)
		skb->priority = rxe_cc_get(pkt->rxe, cnp_802p_prio);
	rxe_xmit_packet(pkt->qp, pkt, skb);
}

/* Or 0, if the start of @message is not that of a valid one. */
static u32 message_length(const struct sr_message *message)
{
	if (message->type == SR_HELLO)
		return offsetofend(struct sr_message, hello);
	if (message->type == SR_REPORT && message->detail <= SR_MAX_RECORDS)
		return offsetof(struct sr_message, report.records) +
		       message->detail * sizeof(__be32);
	return 0;
}

void rxe_sr_send_message(struct rxe_qp *qp, const struct sr_message *message)
{
	u32 length = message_length(message);
	struct rxe_pkt_info pkt;
	struct sk_buff *skb;
	u32 expected;
	u16 entropy;

	skb = rxe_sr_build(qp, &pkt, SR_OPCODE, RXE_BTH_BYTES + length);
	if (!skb)
		return;

	scoped_guard(spinlock_bh, &qp->sr.lock) {
		expected = qp->sr.order.expected;
		entropy = rxe_spray_safest(&qp->sr.spray);
	}
	bth_init(&pkt, SR_OPCODE, 0, 0, 0, IB_DEFAULT_PKEY_FULL, qp->attr.dest_qp_num, 0, expected);
	memcpy(payload_addr(&pkt), message, length);
	*(__be16 *)payload_addr(&pkt) = cpu_to_be16(SR_MAGIC);
	rxe_sr_transmit(skb, &pkt, entropy);
}

/* Returns false if @pkt is malformed. */
bool rxe_sr_read_message(struct rxe_pkt_info *pkt, struct sr_message *message)
{
	size_t length = payload_size(pkt);

	if (length < offsetofend(struct sr_message, detail) || length > sizeof(*message))
		return false;
	memcpy(message, payload_addr(pkt), length);
	return message->magic == cpu_to_be16(SR_MAGIC) && length == message_length(message);
}
