// SPDX-License-Identifier: GPL-2.0

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "netlink.h"

/* The largest request is a route with a next hop for every port that an attribute can hold. */
static char request_buffer[128 * 1024] __attribute__((aligned(MNL_ALIGNTO)));
static char reply_buffer[32 * 1024] __attribute__((aligned(MNL_ALIGNTO)));
static const char *kernel_says;

bool system_fail(GError **error, const char *format, ...)
{
	g_autofree char *what = NULL;
	int code = errno;
	va_list args;

	va_start(args, format);
	what = g_strdup_vprintf(format, args);
	va_end(args);
	g_set_error(error, SYSTEM_ERROR, code, "%s: %s", what, g_strerror(code));
	return false;
}

struct mnl_socket *netlink_open(int bus, GError **error)
{
	struct mnl_socket *socket = mnl_socket_open2(bus, SOCK_CLOEXEC);
	int on = 1;

	if (socket && !mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on)) &&
	    !mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		return socket;

	if (bus == NETLINK_RDMA && errno == EPROTONOSUPPORT)
		system_fail(error, "this kernel has no RDMA support; use --engine sim or vm");
	else
		system_fail(error, "cannot open a netlink socket");
	if (socket)
		mnl_socket_close(socket);
	return NULL;
}

struct nlmsghdr *netlink_request(u16 type, u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(request_buffer);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return request;
}

/* Ends an acknowledgment or a dump: both begin with an errno. */
static int on_verdict(const struct nlmsghdr *message, void *data)
{
	size_t header = message->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);
	const struct nlattr *attrs[NLMSGERR_ATTR_MSG + 1];
	const int *code = mnl_nlmsg_get_payload(message);

	if (message->nlmsg_flags & NLM_F_ACK_TLVS) {
		netlink_parse(message, header, attrs, NLMSGERR_ATTR_MSG);
		if (attrs[NLMSGERR_ATTR_MSG])
			kernel_says = mnl_attr_get_str(attrs[NLMSGERR_ATTR_MSG]);
	}
	errno = -*code;
	return *code < 0 ? MNL_CB_ERROR : MNL_CB_STOP;
}

bool netlink_talk(struct mnl_socket *socket, struct nlmsghdr *request, mnl_cb_t reply, void *data,
		  GError **error)
{
	static mnl_cb_t control[] = { [NLMSG_ERROR] = on_verdict, [NLMSG_DONE] = on_verdict };
	int status = MNL_CB_OK;

	kernel_says = NULL;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		status = MNL_CB_ERROR;

	while (status == MNL_CB_OK) {
		ssize_t length = mnl_socket_recvfrom(socket, reply_buffer, sizeof(reply_buffer));

		status = length < 0 ? MNL_CB_ERROR :
			 mnl_cb_run2(reply_buffer, length, 0, 0, reply, data, control,
				     G_N_ELEMENTS(control));
	}
	if (status == MNL_CB_STOP)
		return true;

	g_set_error_literal(error, SYSTEM_ERROR, errno, kernel_says ?: g_strerror(errno));
	return false;
}

const char *netlink_warning(void)
{
	return kernel_says;
}

static void parse(const void *start, size_t length, const struct nlattr **table, u16 max)
{
	const struct nlattr *attr;

	for (u32 type = 0; type <= max; type++)
		table[type] = NULL;
	mnl_attr_for_each_payload(start, length)
		if (mnl_attr_get_type(attr) <= max)
			table[mnl_attr_get_type(attr)] = attr;
}

void netlink_parse(const struct nlmsghdr *message, size_t header, const struct nlattr **table,
		   u16 max)
{
	parse(mnl_nlmsg_get_payload_offset(message, header),
	      mnl_nlmsg_get_payload_len(message) - MNL_ALIGN(header), table, max);
}

void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **table, u16 max)
{
	parse(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), table, max);
}

u64 netlink_uint(const struct nlattr *attr)
{
	return mnl_attr_get_payload_len(attr) == sizeof(u64) ? mnl_attr_get_u64(attr) :
							       mnl_attr_get_u32(attr);
}
