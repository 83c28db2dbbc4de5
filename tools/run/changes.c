// SPDX-License-Identifier: GPL-2.0
/* Applies a scenario's timed changes. */

#include "experiment.h"

struct changes {
	struct experiment *experiment;
	u32 applied;
};

static void apply_next(void *data)
{
	struct changes *changes = data;
	struct experiment *experiment = changes->experiment;
	const struct change *change = &experiment->scenario->changes[changes->applied++];
	GError *error = NULL;

	if (fabric_apply(experiment->fabric, change, &error))
		return;
	g_prefix_error(&error, "change %u: ", changes->applied);
	loop_fail(experiment->loop, error);
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	struct changes *changes = state;

	changes->experiment = experiment;
	for (u32 i = 0; i < experiment->scenario->n_changes; i++)
		loop_at(experiment->loop, experiment->scenario->changes[i].at, apply_next, changes);
	return true;
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	const struct changes *changes = state;

	if (changes->applied < experiment->scenario->n_changes)
		experiment_note(experiment, "the run ended before %u of its %u changes were due",
				experiment->scenario->n_changes - changes->applied,
				experiment->scenario->n_changes);
	return true;
}

const struct experiment_part changes_part = {
	.size = sizeof(struct changes),
	.start = start,
	.finish = finish,
};
