// SPDX-License-Identifier: GPL-2.0
/*
 * Packet trimming. In place of dropping a RoCEv2 packet, a full lossy queue
 * cuts it down to its base transport header (BTH) and sends that on in another
 * class, so that the receiver learns of the loss at once.
 */

#include <linux/bitfield.h>
#include <linux/udp.h>
#include <net/dsfield.h>
#include <net/inet_ecn.h>
#include <net/ip.h>

#include "lossless.h"

#define ROCE_UDP_PORT	4791

struct roce_head {
	struct udphdr udp;
	u8 bth[12];
};

/* The length of the IP header at @offset if a whole UDP datagram follows it, or 0. */
static unsigned int udp_follows(const struct sk_buff *skb, int offset, __be16 proto)
{
	const struct ipv6hdr *ip6;
	const struct iphdr *ip;
	struct ipv6hdr copy;

	if (proto == htons(ETH_P_IPV6)) {
		ip6 = skb_header_pointer(skb, offset, sizeof(*ip6), &copy);
		return ip6 && ip6->nexthdr == IPPROTO_UDP ? sizeof(*ip6) : 0;
	}
	ip = skb_header_pointer(skb, offset, sizeof(*ip), &copy);
	if (!ip || ip->protocol != IPPROTO_UDP || ip_is_fragment(ip) || ip->ihl < 5)
		return 0;
	return ip->ihl * 4;
}

static void rewrite_ip(void *header, __be16 proto, unsigned int header_len, u8 dscp)
{
	struct ipv6hdr *ip6 = header;
	struct iphdr *ip = header;

	if (proto == htons(ETH_P_IPV6)) {
		ip6->payload_len = htons(sizeof(struct roce_head));
		ipv6_change_dsfield(ip6, INET_ECN_MASK, dscp << 2);
		return;
	}
	ip->tot_len = htons(header_len + sizeof(struct roce_head));
	ip->tos = dscp << 2 | (ip->tos & INET_ECN_MASK);
	ip_send_check(ip);
}

/* In the outer tag, which is the one that a port trusts. The headers are writable. */
static void rewrite_pcp(struct sk_buff *skb, unsigned int prio)
{
	struct vlan_ethhdr *eth = vlan_eth_hdr(skb);

	if (skb_vlan_tag_present(skb))
		u16p_replace_bits(&skb->vlan_tci, prio, VLAN_PRIO_MASK);
	else if (eth_type_vlan(eth->h_vlan_proto))
		be16p_replace_bits(&eth->h_vlan_TCI, prio, VLAN_PRIO_MASK);
}

/* Trim @skb and return its new priority, or leave it whole and return a negative error. */
int lossless_trim(const struct lossless_settings *settings, struct sk_buff *skb)
{
	unsigned int prio = settings->dscp_prio[settings->trim_dscp];
	struct roce_head *head, copy;
	unsigned int ip_len, len;
	__be16 proto;
	int offset;

	offset = lossless_ip_offset(skb, &proto);
	ip_len = offset < 0 ? 0 : udp_follows(skb, offset, proto);
	if (!ip_len)
		return -EPROTO;
	head = skb_header_pointer(skb, offset + ip_len, sizeof(copy), &copy);
	if (!head || head->udp.dest != htons(ROCE_UDP_PORT) ||
	    head->bth[LOSSLESS_BTH_TRIM_BYTE] & LOSSLESS_BTH_TRIMMED)
		return -EPROTO;

	len = offset + ip_len + sizeof(*head);
	if (skb_ensure_writable(skb, len) || pskb_trim(skb, len))
		return -ENOMEM;

	rewrite_ip(skb->data + offset, proto, ip_len, settings->trim_dscp);
	head = (struct roce_head *)(skb->data + offset + ip_len);
	head->udp.len = htons(sizeof(*head));
	head->udp.check = 0;
	head->bth[LOSSLESS_BTH_TRIM_BYTE] |= LOSSLESS_BTH_TRIMMED;
	skb->ip_summed = CHECKSUM_NONE;
	rewrite_pcp(skb, prio);
	return prio;
}
