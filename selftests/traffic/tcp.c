// SPDX-License-Identifier: GPL-2.0
/* A bulk TCP stream. Its counts are bytes. */
#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include "traffic.h"

/* Large enough that the window stays open between reads. */
#define WINDOW	(8 << 20)

static char data[1 << 18];

static void tcp_open(struct actor *actor)
{
	int *connection = allocate(sizeof(*connection));

	*connection = -1;
	actor->state = connection;
	open_ip_sockets(actor, SOCK_STREAM);
}

static int64_t tcp_send(struct actor *actor, int64_t count)
{
	ssize_t done = send(actor->tx, data, MIN(count, (int64_t)sizeof(data)), MSG_NOSIGNAL);

	if (done < 0 && errno != EAGAIN)
		err(1, "%s: sending", actor->name);
	return MAX(done, 0);
}

static bool tcp_receive(struct actor *actor)
{
	int64_t before = actor->received;
	int *connection = actor->state;
	ssize_t done;

	if (*connection < 0) {
		*connection = accept4(actor->rx, NULL, NULL, SOCK_NONBLOCK);
		if (*connection < 0)
			return false;
		set_option(*connection, SOL_SOCKET, SO_RCVBUFFORCE, WINDOW);
		set_option(*connection, IPPROTO_TCP, TCP_WINDOW_CLAMP, WINDOW);
	}
	while ((done = recv(*connection, data, sizeof(data), MSG_TRUNC)) > 0)
		actor->received += done;
	return actor->received != before;
}

static void tcp_report(const struct actor *actor)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	if (getsockopt(actor->tx, IPPROTO_TCP, TCP_INFO, &info, &size))
		err(1, "TCP_INFO");
	report(actor, "retransmits", info.tcpi_total_retrans);
}

const struct kind tcp_kind = {
	.name = "tcp",
	.open = tcp_open,
	.send = tcp_send,
	.receive = tcp_receive,
	.report = tcp_report,
};
