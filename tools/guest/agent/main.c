// SPDX-License-Identifier: GPL-2.0
/*
 * The first process of a guest. It sets the system up and runs the host's commands.
 *
 * Usage: agent CHANNEL-DEVICE
 */

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent.h"

#define OPEN_TRIES		2000
#define OPEN_INTERVAL_US	5000

/* A virtual serial port appears a little after its driver has started. */
static int open_channel(const char *device)
{
	for (int i = 0; i < OPEN_TRIES; i++) {
		int fd = open(device, O_RDWR | O_CLOEXEC);

		if (fd >= 0)
			return fd;
		g_usleep(OPEN_INTERVAL_US);
	}
	err(1, "%s", device);
}

int main(int argc, char **argv)
{
	g_autofree struct frame *setup = NULL;
	g_autoptr(GError) error = NULL;
	struct agent agent;

	if (getpid() != 1 || argc < 2)
		errx(1, "this program runs only as the first process of a guest");

	fill_standard_streams();
	/* Before it come any words of its command line that the kernel does not know. */
	agent.channel = open_channel(argv[argc - 1]);
	frame_write(agent.channel, FRAME_READY, 0, NULL, 0);
	setup = frame_read(agent.channel);
	if (!setup)
		errx(1, "the host has gone");
	frame_get(setup, SETUP_TYPE, SETUP_FORMAT, &agent.engine, &agent.kept, &agent.has_cable,
		  &agent.writable);

	if (system_set_up(&agent, &error)) {
		frame_write(agent.channel, FRAME_READY, 0, NULL, 0);
		jobs_serve(&agent);
	} else {
		frame_write_error(agent.channel, error);
	}

	/* The host ends the guest. To exit would be a kernel panic. */
	for (;;)
		g_free(frame_read(agent.channel));
}
