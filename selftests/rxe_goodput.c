// SPDX-License-Identifier: GPL-2.0
/*
 * Counts, on the wire, the payload of RDMA WRITEs that arrives in order: what
 * a go-back-N receiver keeps. Each IPv4 source is taken to be one queue pair.
 */
#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>

#define MAX_SENDERS	64
#define ROCE_PORT	4791
#define PSN_MASK	0xffffff
#define WRITE_FIRST	0x06
#define WRITE_ONLY	0x0a
#define RETH_BYTES	16
#define ICRC_BYTES	4
#define START_MS	300000
#define BATCH_MS	10

struct headers {
	struct iphdr ip;
	struct udphdr udp;
	uint8_t opcode, flags, unused[6];
	uint32_t psn;
};

static struct sender {
	uint32_t address;
	uint32_t next_psn;
	uint64_t bytes;
} senders[MAX_SENDERS];
static int seen;

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct sender *sender_of(const struct headers *h)
{
	for (int i = 0; i < seen; i++)
		if (senders[i].address == h->ip.saddr)
			return &senders[i];
	if (seen == MAX_SENDERS)
		errx(1, "more than %d senders", MAX_SENDERS);
	senders[seen] = (struct sender) { h->ip.saddr, ntohl(h->psn) & PSN_MASK, 0 };
	return &senders[seen++];
}

static void count(const struct headers *h)
{
	bool has_reth = h->opcode == WRITE_FIRST || h->opcode == WRITE_ONLY;
	struct sender *sender;

	if (h->ip.protocol != IPPROTO_UDP || ntohs(h->udp.dest) != ROCE_PORT ||
	    h->opcode < WRITE_FIRST || h->opcode > WRITE_ONLY)
		return;

	sender = sender_of(h);
	if ((ntohl(h->psn) & PSN_MASK) != sender->next_psn)
		return;
	sender->next_psn = (sender->next_psn + 1) & PSN_MASK;
	sender->bytes += ntohs(h->ip.tot_len) - sizeof(*h) - ICRC_BYTES - (has_reth ? RETH_BYTES : 0);
}

/*
 * Until @deadline, or until there are @enough senders. Nothing that has arrived is left unread.
 * Waking for each packet would take a third of an emulated CPU from the fabric.
 */
static void watch(int fd, int64_t deadline, long enough)
{
	struct headers h;

	for (int64_t left = deadline - now_ms(); left > 0 && seen < enough;
	     left = deadline - now_ms()) {
		poll(NULL, 0, left < BATCH_MS ? (int)left : BATCH_MS);
		while (recv(fd, &h, sizeof(h), MSG_DONTWAIT) == sizeof(h))
			count(&h);
	}
}

static int listen_on(const char *device)
{
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_IP),
		.sll_ifindex = (int)if_nametoindex(device),
	};
	int fd = socket(AF_PACKET, SOCK_DGRAM, 0), room = 64 << 20;

	if (fd < 0 || !address.sll_ifindex ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "%s", device);
	return fd;
}

int main(int argc, char **argv)
{
	long expected;
	int64_t start;
	int fd;

	if (argc != 4)
		errx(2, "usage: rxe_goodput DEVICE SENDERS MILLISECONDS\n"
			"Prints \"ready\"; then, counted from when all send, the time and their bytes.");
	expected = strtol(argv[2], NULL, 10);
	fd = listen_on(argv[1]);
	puts("ready");
	fflush(stdout);

	watch(fd, now_ms() + START_MS, expected);
	if (seen < expected)
		errx(1, "only %d of %ld senders started", seen, expected);
	for (int i = 0; i < seen; i++)
		senders[i].bytes = 0;

	start = now_ms();
	watch(fd, start + strtol(argv[3], NULL, 10), MAX_SENDERS + 1);
	printf("%" PRId64, now_ms() - start);
	for (int i = 0; i < seen; i++)
		printf(" %" PRIu64, senders[i].bytes);
	putchar('\n');
	return 0;
}
