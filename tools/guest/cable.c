// SPDX-License-Identifier: GPL-2.0
/* A cable between two guests: whichever comes first waits at a socket for the other. */

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "fail.h"
#include "machine.h"

#define CONNECT_TRIES		50
#define CONNECT_INTERVAL_US	20000

static gboolean await_peer(struct machine *machine, GError **error)
{
	struct pollfd listener = { .fd = machine->extra_fd, .events = POLLIN };
	int timeout_ms = MIN(machine->options.timeout_s * 1000, G_MAXINT);

	machine->extra_fd = -1;
	if (!listen(listener.fd, 1) && poll(&listener, 1, timeout_ms) > 0)
		machine->extra_fd = accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC);
	close(listener.fd);
	unlink(machine->options.cable);

	machine->cable_end = 1;
	return machine->extra_fd >= 0 ||
	       fail(error, EXIT_CANNOT_RUN, "no second guest joined the cable %s within %g s",
		    machine->options.cable, machine->options.timeout_s);
}

gboolean cable_connect(struct machine *machine, GError **error)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = machine->options.cable;

	if (g_strlcpy(address.sun_path, path, sizeof(address.sun_path)) >= sizeof(address.sun_path))
		return fail(error, EXIT_BAD_INPUT, "%s is too long a path for a socket", path);

	machine->extra_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (!bind(machine->extra_fd, &address, sizeof(address)))
		return await_peer(machine, error);
	if (errno != EADDRINUSE)
		return fail(error, EXIT_BAD_INPUT, "cannot create %s: %s", path, g_strerror(errno));

	/* The other guest may be between its bind() and its listen(). */
	machine->cable_end = 2;
	for (int i = 0; i < CONNECT_TRIES; i++) {
		if (!connect(machine->extra_fd, &address, sizeof(address)))
			return TRUE;
		g_usleep(CONNECT_INTERVAL_US);
	}
	return fail(error, EXIT_BAD_INPUT, "%s exists, but no guest is waiting there", path);
}
