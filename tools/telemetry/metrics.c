// SPDX-License-Identifier: GPL-2.0

#include <event2/buffer.h>
#include <netdb.h>
#include <unistd.h>

#include "fabric/netlink.h"
#include "metrics.h"

#define LOOPBACK		"127.0.0.1"
#define BACKLOG			16
#define MAX_HEADER_BYTES	8192
#define TIMEOUT_S		30

static void append_labels(GString *out, const struct series *series)
{
	const char *const *names = record_layouts[series->type].labels;

	for (int i = 0; names[i]; i++) {
		g_string_append_printf(out, "%c%s=\"", i ? ',' : '{', names[i]);
		/* The ledger lets no line break through. */
		for (const char *c = series->labels[i]; *c; c++) {
			if (*c == '\\' || *c == '"')
				g_string_append_c(out, '\\');
			g_string_append_c(out, *c);
		}
		g_string_append(out, names[i + 1] ? "\"" : "\"}");
	}
}

static void append_value(GString *out, u64 value, bool is_ns)
{
	if (is_ns)
		g_string_append_printf(out, " %llu.%09llu\n", value / 1000000000,
				       value % 1000000000);
	else
		g_string_append_printf(out, " %llu\n", value);
}

static void append_heading(GString *out, const char *name, const char *help, bool is_gauge)
{
	g_string_append_printf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name,
			       is_gauge ? "gauge" : "counter");
}

static void append_family(GString *out, const GPtrArray *all, enum record_type type, int index)
{
	const struct field *field = &record_layouts[type].fields[index];
	g_autofree char *name = g_strdup_printf("rocelab_%s_%s", record_layouts[type].type,
						field->metric);

	append_heading(out, name, field->help, field->is_gauge);
	for (guint i = 0; i < all->len; i++) {
		const struct series *series = all->pdata[i];

		if (type == RECORD_QP && !series->total[QP_RATE])
			continue;
		append_labels(g_string_append(out, name), series);
		append_value(out, series->total[index], g_str_has_suffix(field->name, "_ns"));
	}
}

void metrics_write(const struct ledger *ledger, GString *out)
{
	static const char clock[] = "rocelab_clock_seconds_total";

	append_heading(out, clock, "The fabric's own time, at the last sample", false);
	append_value(g_string_append(out, clock), ledger->time, true);
	for (int type = 0; type < RECORD_TYPES; type++)
		for (int i = 0; record_layouts[type].fields[i].name; i++)
			if (record_layouts[type].fields[i].metric && ledger->series[type]->len)
				append_family(out, ledger->series[type], type, i);
}

static void on_scrape(struct evhttp_request *request, void *ledger)
{
	g_autoptr(GString) text = g_string_new(NULL);

	metrics_write(ledger, text);
	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
			  "text/plain; version=0.0.4; charset=utf-8");
	evbuffer_add(evhttp_request_get_output_buffer(request), text->str, text->len);
	evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

struct evhttp *metrics_serve(struct event_base *base, int socket, const struct ledger *ledger)
{
	struct evhttp *server = evhttp_new(base);

	evhttp_set_allowed_methods(server, EVHTTP_REQ_GET);
	evhttp_set_max_headers_size(server, MAX_HEADER_BYTES);
	evhttp_set_max_body_size(server, 0);
	evhttp_set_timeout(server, TIMEOUT_S);
	evhttp_set_cb(server, "/metrics", on_scrape, (void *)ledger);
	evhttp_accept_socket(server, socket);
	return server;
}

static struct addrinfo *resolve(const char *address, GError **error)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	g_autofree char *host = colon ? g_strndup(address, colon - address) : g_strdup("");
	struct addrinfo *found;

	g_strstrip(g_strdelimit(host, "[]", ' '));
	if (g_ascii_string_to_unsigned(port, 10, 0, G_MAXUINT16, NULL, NULL) &&
	    !getaddrinfo(*host && strcmp(host, "localhost") ? host : LOOPBACK, port, &hints,
			 &found))
		return found;
	fail_at(error, NULL, 0,
		"--prometheus takes a port, or a numeric ADDRESS:PORT, and not \"%s\"", address);
	return NULL;
}

/* Port 0 leaves the choice to the kernel, so the user has to be told. */
static void announce(int fd)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct sockaddr_storage bound = {};
	socklen_t size = sizeof(bound);

	if (!getsockname(fd, (struct sockaddr *)&bound, &size) &&
	    !getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
			 NI_NUMERICHOST | NI_NUMERICSERV))
		fprintf(stderr, "rocelab: metrics are at http://%s%s%s:%s/metrics\n",
			bound.ss_family == AF_INET6 ? "[" : "", host,
			bound.ss_family == AF_INET6 ? "]" : "", port);
}

int metrics_listen(const char *address, GError **error)
{
	struct addrinfo *found = resolve(address, error);
	int fd;

	if (!found)
		return -1;
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0 || evutil_make_listen_socket_reuseable(fd) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, BACKLOG)) {
		system_fail(error, "cannot listen on %s", address);
		if (fd >= 0)
			close(fd);
		fd = -1;
	} else {
		announce(fd);
	}
	freeaddrinfo(found);
	return fd;
}
