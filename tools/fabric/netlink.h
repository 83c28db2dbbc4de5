/* SPDX-License-Identifier: GPL-2.0 */
/* One netlink request at a time, with the kernel's own words when it is refused. */
#ifndef ROCELAB_NETLINK_H
#define ROCELAB_NETLINK_H

#include <glib.h>
#include <libmnl/libmnl.h>
#include <linux/math64.h>

/* The code of a GError in this domain is an errno. */
#define SYSTEM_ERROR g_quark_from_static_string("system")

/* Sets @error from errno, after the words of @format. Always false. */
bool system_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A socket in the current network namespace. */
struct mnl_socket *netlink_open(int bus, GError **error);

/* Begins a request, which lasts until the next one is begun. */
struct nlmsghdr *netlink_request(u16 type, u16 flags);

/* Sends @request, gives each reply to @reply if there is one, and waits for the verdict. */
bool netlink_talk(struct mnl_socket *socket, struct nlmsghdr *request, mnl_cb_t reply, void *data,
		  GError **error);

/* What the kernel warned of while accepting the last request, or NULL. */
const char *netlink_warning(void);

/* Each fills @table, of @max + 1 entries, by attribute type. */
void netlink_parse(const struct nlmsghdr *message, size_t header, const struct nlattr **table,
		   u16 max);
void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **table, u16 max);

/* An attribute of four or eight bytes. */
u64 netlink_uint(const struct nlattr *attr);

#endif
