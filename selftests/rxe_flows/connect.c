// SPDX-License-Identifier: GPL-2.0
/* Devices and queue pairs. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "flows.h"

#define ACCESS		(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define CQ_SIZE		16383
#define MAX_GIDS	32
#define MAX_READS	16

struct host hosts[MAX_HOSTS];
int host_count;

static void enter(int fd, const char *name)
{
	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(2, "%s", name);
	close(fd);
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_context *context = NULL;
	struct ibv_device **devices;
	int home = open("/proc/self/ns/net", O_RDONLY);
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/run/netns/%s", name);
	enter(open(path, O_RDONLY), path);

	devices = ibv_get_device_list(NULL);
	if (!devices)
		err(2, "cannot list devices");
	for (int i = 0; devices[i] && !context; i++)
		if (!strcmp(ibv_get_device_name(devices[i]), name))
			context = ibv_open_device(devices[i]);
	ibv_free_device_list(devices);
	if (!context)
		errx(2, "cannot open the device %s", name);

	enter(home, "the first namespace");
	return context;
}

/* The device and its namespace have the same name. */
struct host *host_open(const char *name)
{
	struct host *host;

	for (host = hosts; host < hosts + host_count; host++)
		if (!strcmp(host->name, name))
			return host;
	if (host_count++ == MAX_HOSTS)
		errx(2, "more than %d hosts", MAX_HOSTS);

	host->name = name;
	host->context = open_device(name);
	host->pd = ibv_alloc_pd(host->context);
	host->channel = ibv_create_comp_channel(host->context);
	host->cq = ibv_create_cq(host->context, CQ_SIZE, NULL, host->channel, 0);
	if (!host->pd || !host->channel || !host->cq || ibv_req_notify_cq(host->cq, 0))
		err(2, "cannot set up %s", name);
	return host;
}

static void find_gid(struct end *end, bool ipv6)
{
	struct ibv_gid_entry gids[MAX_GIDS];
	ssize_t count = ibv_query_gid_table(end->host->context, gids, MAX_GIDS, 0);

	while (count-- > 0) {
		const struct in6_addr *address = (struct in6_addr *)gids[count].gid.raw;

		if (!IN6_IS_ADDR_LINKLOCAL(address) && ipv6 != IN6_IS_ADDR_V4MAPPED(address)) {
			end->gid = gids[count];
			return;
		}
	}
	errx(2, "%s has no such address", end->host->name);
}

static void create_end(struct end *end, const struct settings *set)
{
	struct ibv_qp_init_attr init = {
		.send_cq = end->host->cq,
		.recv_cq = end->host->cq,
		.cap = { set->depth, set->depth, 1, 1 },
		.qp_type = set->uc ? IBV_QPT_UC : IBV_QPT_RC,
		.sq_sig_all = 1,
	};

	find_gid(end, set->ipv6);
	end->mr = ibv_reg_mr(end->host->pd, calloc(set->depth, set->size), set->depth * set->size,
			     ACCESS);
	end->qp = ibv_create_qp(end->host->pd, &init);
	if (!end->mr || !end->qp)
		err(2, "cannot make a queue pair on %s", end->host->name);
}

static void move(struct end *end, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask,
		 int rc_mask)
{
	attr->qp_state = state;
	errno = ibv_modify_qp(end->qp, attr,
			      IBV_QP_STATE | mask | (end->qp->qp_type == IBV_QPT_RC ? rc_mask : 0));
	if (errno)
		err(2, "cannot take a queue pair on %s to state %d", end->host->name, state);
}

void connect_end(struct end *end, const struct end *peer, const struct settings *set)
{
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qp_access_flags = ACCESS,
		.path_mtu = set->mtu,
		.dest_qp_num = peer->qp->qp_num,
		.rq_psn = set->psn,
		.sq_psn = set->psn,
		.max_rd_atomic = MAX_READS,
		.max_dest_rd_atomic = MAX_READS,
		.timeout = set->timeout,
		.retry_cnt = set->retries,
		.rnr_retry = set->rnr_retries,
		.min_rnr_timer = 1,
		.ah_attr = {
			.is_global = 1,
			.port_num = 1,
			.grh = { .dgid = peer->gid.gid, .sgid_index = end->gid.gid_index,
				 .hop_limit = 64, .traffic_class = set->tclass },
		},
	};

	move(end, &attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS, 0);
	move(end, &attr, IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
	     IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	move(end, &attr, IBV_QPS_RTS, IBV_QP_SQ_PSN,
	     IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

void flow_connect(struct flow *flow)
{
	create_end(&flow->source, &flow->set);
	create_end(&flow->sink, &flow->set);
	connect_end(&flow->source, &flow->sink, &flow->set);
	connect_end(&flow->sink, &flow->source, &flow->set);
}
