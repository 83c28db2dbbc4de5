// SPDX-License-Identifier: GPL-2.0
/* A guest for one command. */

#include "client.h"
#include "machine.h"

int guest_run(const struct guest_options *options, const char *const *argv, GError **error)
{
	struct machine *machine AUTO_MACHINE = machine_new(options, FALSE, error);
	GError *why = NULL;
	int status;

	if (!machine || !machine_boot(machine, error))
		return -1;

	status = client_run(machine->channel, FALSE, argv, &why);
	if (why) {
		g_propagate_error(error, why);
		return -1;
	}
	if (status < 0) {
		machine_explain_end(machine, error);
		return -1;
	}
	machine_kill(machine);
	return machine_check(machine, error) ? status : -1;
}
