// SPDX-License-Identifier: GPL-2.0
/*
 * Read a frame's priority from its headers. This goes by the frame itself,
 * because a bridged frame's network header may point at a VLAN tag.
 */

#include <linux/ip.h>
#include <linux/ipv6.h>

#include "lossless.h"

#define MAX_VLAN_TAGS	2
#define DSCP_SHIFT	2

static const struct vlan_hdr *tag_at(const struct sk_buff *skb, int offset, struct vlan_hdr *copy)
{
	return skb_header_pointer(skb, offset, sizeof(*copy), copy);
}

/* The offset of the IP header from skb->data, or -ENOENT if the frame has no whole one. */
int lossless_ip_offset(const struct sk_buff *skb, __be16 *proto)
{
	int offset = skb_mac_offset(skb) + ETH_HLEN;
	unsigned int tags, len;

	*proto = eth_hdr(skb)->h_proto;
	for (tags = 0; tags < MAX_VLAN_TAGS && eth_type_vlan(*proto); tags++) {
		const struct vlan_hdr *tag;
		struct vlan_hdr copy;

		tag = tag_at(skb, offset, &copy);
		if (!tag)
			return -ENOENT;
		*proto = tag->h_vlan_encapsulated_proto;
		offset += VLAN_HLEN;
	}

	if (*proto == htons(ETH_P_IP))
		len = sizeof(struct iphdr);
	else if (*proto == htons(ETH_P_IPV6))
		len = sizeof(struct ipv6hdr);
	else
		return -ENOENT;
	return offset + len <= skb->len ? offset : -ENOENT;
}

/* The DSCP and ECN bits, or -ENOENT. */
int lossless_dsfield(const struct sk_buff *skb)
{
	const __be16 *first;
	__be16 proto, copy;
	int offset;

	offset = lossless_ip_offset(skb, &proto);
	if (offset < 0)
		return offset;
	first = skb_header_pointer(skb, offset, sizeof(copy), &copy);
	if (!first)
		return -ENOENT;
	/* IPv6 has it straight after the four version bits; IPv4 in the second byte. */
	return (u8)(ntohs(*first) >> (proto == htons(ETH_P_IPV6) ? 4 : 0));
}

static int pcp(const struct sk_buff *skb)
{
	const struct vlan_hdr *tag;
	struct vlan_hdr copy;

	if (skb_vlan_tag_present(skb))
		return skb_vlan_tag_get_prio(skb);
	if (!eth_type_vlan(eth_hdr(skb)->h_proto))
		return -ENOENT;
	tag = tag_at(skb, skb_mac_offset(skb) + ETH_HLEN, &copy);
	return tag ? ntohs(tag->h_vlan_TCI) >> VLAN_PRIO_SHIFT : -ENOENT;
}

/* The priority that the trusted header gives, or -ENOENT if the frame lacks that header. */
int lossless_header_prio(const struct lossless_settings *settings, const struct sk_buff *skb)
{
	int dsfield;

	if (settings->trust == TC_LOSSLESS_TRUST_PCP)
		return pcp(skb);
	dsfield = lossless_dsfield(skb);
	return dsfield < 0 ? dsfield : settings->dscp_prio[dsfield >> DSCP_SHIFT];
}
