/* SPDX-License-Identifier: GPL-2.0 */
/* lossless_traffic: what its kinds of actor share. Times are nanoseconds from the start. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include <netdb.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#define NSEC_PER_SEC	1000000000LL
#define NEVER		INT64_MAX
#define MAX_FRAME	65536

struct actor;

struct kind {
	const char *name;
	void (*open)(struct actor *actor);
	/* Send up to @count, and say how many went. Fewer means that the socket is full. */
	int64_t (*send)(struct actor *actor, int64_t count);
	/* Take in what has arrived, and say whether there was any. */
	bool (*receive)(struct actor *actor);
	void (*report)(const struct actor *actor);
};

struct actor {
	const struct kind *kind;

	/* From the command line; see the usage text. */
	const char *name, *from, *to, *address, *device, *hex, *file;
	int64_t start, time, count, every, burst;
	int64_t rate, size, tos, priority, segments, slot, queued, type;

	int tx, rx;
	bool blocked;
	int64_t sent, received;
	void *state;
};

extern const struct kind udp_kind, tcp_kind, frame_kind, capture_kind;

/* main.c */
int64_t now(void);
int64_t since_start(const struct timespec *realtime);
void report(const struct actor *actor, const char *key, int64_t value);

/* options.c */
struct options {
	const char *prefix;
	int64_t linger;
	struct actor *actors;
	int actor_count;
};

extern struct options options;

void parse_options(int argc, char **argv);

/* sockets.c */
int socket_in(const char *node, int family, int type);
int packet_socket_in(const char *node, const char *device, int protocol);
void set_option(int fd, int level, int name, int value);
void want_timestamps(int fd);
void open_ip_sockets(struct actor *actor, int type);
void send_failed(struct actor *actor);
void *find_control(struct msghdr *message, int level, int type);
void *allocate(size_t size);

#endif
