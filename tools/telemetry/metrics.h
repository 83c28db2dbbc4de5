/* SPDX-License-Identifier: GPL-2.0 */
/* The Prometheus endpoint. */
#ifndef ROCELAB_METRICS_H
#define ROCELAB_METRICS_H

#include <event2/http.h>

#include "ledger.h"

/* Listens on "PORT", which is on loopback, or on "ADDRESS:PORT". Returns a socket, or -1. */
int metrics_listen(const char *address, GError **error);

/* Serves /metrics on @socket, which it takes. */
struct evhttp *metrics_serve(struct event_base *base, int socket, const struct ledger *ledger);

/* In the text format, version 0.0.4. */
void metrics_write(const struct ledger *ledger, GString *out);

#endif
