// SPDX-License-Identifier: GPL-2.0
/* Applies a scenario's timed changes. */

#include "experiment.h"

struct changes {
	struct experiment *experiment;
	const struct scenario *scenario;	/* whose changes are being made */
	u32 applied;
};

static void apply_next(void *data)
{
	struct changes *changes = data;
	struct experiment *experiment = changes->experiment;
	const struct change *change = &changes->scenario->changes[changes->applied++];
	GError *error = NULL;

	if (fabric_apply(experiment->fabric, change, &error))
		return;
	g_prefix_error(&error, "change %u: ", changes->applied);
	loop_fail(experiment->loop, error);
}

static void apply_own(void *data)
{
	struct changes *changes = data;

	if (changes->scenario == changes->experiment->scenario)
		apply_next(changes);
}

void changes_follow(struct experiment *experiment, const struct scenario *other, u64 from)
{
	struct changes *changes = experiment->changes;

	changes->scenario = other;
	changes->applied = 0;
	for (u32 i = 0; i < other->n_changes; i++) {
		if (other->changes[i].at < from)
			changes->applied++;
		else
			loop_at(experiment->loop, other->changes[i].at, apply_next, changes);
	}
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	struct changes *changes = state;

	changes->experiment = experiment;
	changes->scenario = experiment->scenario;
	experiment->changes = changes;
	for (u32 i = 0; i < experiment->scenario->n_changes; i++)
		loop_at(experiment->loop, experiment->scenario->changes[i].at, apply_own, changes);
	return true;
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	const struct changes *changes = state;

	if (changes->applied < changes->scenario->n_changes)
		experiment_note(experiment, "the run ended before %u of its %u changes were due",
				changes->scenario->n_changes - changes->applied,
				changes->scenario->n_changes);
	return true;
}

const struct experiment_part changes_part = {
	.size = sizeof(struct changes),
	.start = start,
	.finish = finish,
};
