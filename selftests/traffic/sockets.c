// SPDX-License-Identifier: GPL-2.0
/* Sockets in other namespaces. A socket stays in the namespace it was made in. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "traffic.h"

/* Arrivals are read now and then, not one by one, so they need room. */
#define RECEIVE_BUFFER	(256 << 20)

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(1, "calloc");
	return memory;
}

int socket_in(const char *node, int family, int type)
{
	char path[PATH_MAX];
	int fd;

	if (!node)
		errx(2, "from= or to= is missing");
	snprintf(path, sizeof(path), "/run/netns/%s%s", options.prefix, node);
	fd = open(path, O_RDONLY);
	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(1, "%s", path);
	close(fd);

	fd = socket(family, type | SOCK_NONBLOCK, 0);
	if (fd < 0)
		err(1, "socket in %s", node);
	return fd;
}

int packet_socket_in(const char *node, const char *device, int protocol)
{
	struct sockaddr_ll where = { .sll_family = AF_PACKET, .sll_protocol = htons(protocol) };
	int fd = socket_in(node, AF_PACKET, SOCK_RAW);

	if (!device)
		errx(2, "device= is missing");
	where.sll_ifindex = if_nametoindex(device);
	if (!where.sll_ifindex || bind(fd, (struct sockaddr *)&where, sizeof(where)))
		err(1, "%s in %s", device, node);
	return fd;
}

void set_option(int fd, int level, int name, int value)
{
	if (setsockopt(fd, level, name, &value, sizeof(value)))
		err(1, "socket option %d of level %d", name, level);
}

void want_timestamps(int fd)
{
	set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER);
	set_option(fd, SOL_SOCKET, SO_TIMESTAMPNS, 1);
}

static void set_tos(int fd, int family, int tos)
{
	if (family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_TCLASS, tos);
	else
		set_option(fd, IPPROTO_IP, IP_TOS, tos);
}

/* Bind ->rx to a free port of ->address, and connect ->tx to it. */
void open_ip_sockets(struct actor *actor, int type)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = type };
	struct addrinfo *peer;

	if (getaddrinfo(actor->address, NULL, &hints, &peer))
		errx(2, "%s: address= is missing or bad", actor->name);

	actor->rx = socket_in(actor->to, peer->ai_family, type);
	set_tos(actor->rx, peer->ai_family, actor->tos);
	if (bind(actor->rx, peer->ai_addr, peer->ai_addrlen) ||
	    getsockname(actor->rx, peer->ai_addr, &peer->ai_addrlen) ||
	    (type == SOCK_STREAM && listen(actor->rx, 1)))
		err(1, "%s: binding to %s", actor->name, actor->address);

	actor->tx = socket_in(actor->from, peer->ai_family, type);
	set_tos(actor->tx, peer->ai_family, actor->tos);
	set_option(actor->tx, SOL_SOCKET, SO_PRIORITY, actor->priority);
	if (connect(actor->tx, peer->ai_addr, peer->ai_addrlen) && errno != EINPROGRESS)
		err(1, "%s: connecting to %s", actor->name, actor->address);
	freeaddrinfo(peer);
}

/* A test may take the path away. That ends the sending, and the counts are still of use. */
void send_failed(struct actor *actor)
{
	if (errno == EAGAIN)
		return;
	warn("%s: sending", actor->name);
	actor->time = 0;
}

void *find_control(struct msghdr *message, int level, int type)
{
	for (struct cmsghdr *each = CMSG_FIRSTHDR(message); each; each = CMSG_NXTHDR(message, each))
		if (each->cmsg_level == level && each->cmsg_type == type)
			return CMSG_DATA(each);
	errx(1, "the kernel gave no control message %d of level %d", type, level);
}
