// SPDX-License-Identifier: GPL-2.0
/*
 * Judges each stage on its own interval. The first to be rejected ends the
 * rehearsal: it is rolled back, and then watched once more for as long.
 */

#include "interval.h"
#include "rehearse.h"
#include "rollback.h"
#include "run/text.h"
#include "scenario/assertion.h"
#include "scenario/stages.h"

struct rehearsal {
	struct experiment *experiment;
	struct interval *interval;
	json_t *stages;			/* the result's */
	u32 current;
	bool rejected;
	struct scenario *fallback;	/* without what was rolled back or skipped */
};

static const struct stage *current(const struct rehearsal *rehearsal)
{
	return &rehearsal->experiment->scenario->stages[rehearsal->current];
}

/* Just before the next stage's changes are due. */
static u64 verdict_time(const struct stage *stage)
{
	return stage->end - 1;
}

static void set_status(json_t *stage, const char *status)
{
	json_object_set_new(stage, "status", json_string(status));
}

/* Adds "criteria" to @figures. They may name the figures of the @stages before. */
static bool try_criteria(const struct stage *stage, json_t *figures, json_t *stages, GError **error)
{
	json_auto_t *known = json_copy(figures);
	json_t *verdicts = json_array();
	bool all_hold = true;

	json_object_set(known, "stages", stages);
	json_object_set_new(figures, "criteria", verdicts);
	for (guint i = 0; i < stage->criteria->len; i++) {
		const struct assertion *criterion = stage->criteria->pdata[i];
		double value;
		bool holds;

		if (!assertion_evaluate(criterion, known, &holds, &value, error)) {
			g_prefix_error(error, "stage %s: ", stage->name);
			return false;
		}
		all_hold &= holds;
		json_array_append_new(verdicts, json_pack("{ss sb sf}", "text",
							  assertion_text(criterion), "holds", holds,
							  "value", value));
	}
	return all_hold;
}

static void open_interval(void *data)
{
	struct rehearsal *rehearsal = data;
	GError *error = NULL;

	if (!rehearsal->rejected && !interval_open(rehearsal->interval, &error))
		loop_fail(rehearsal->experiment->loop, error);
}

static void open_recovery(void *data)
{
	struct rehearsal *rehearsal = data;
	GError *error = NULL;

	if (!interval_open(rehearsal->interval, &error))
		loop_fail(rehearsal->experiment->loop, error);
}

static void judge_recovery(void *data)
{
	struct rehearsal *rehearsal = data;
	GError *error = NULL;
	json_t *figures = interval_measure(rehearsal->interval, &error);

	if (figures)
		try_criteria(current(rehearsal), figures, rehearsal->stages, &error);
	if (error)
		loop_fail(rehearsal->experiment->loop, error);
	json_object_set_new(json_array_get(rehearsal->stages, rehearsal->current), "after_rollback",
			    figures);
}

static bool reject(struct rehearsal *rehearsal, GError **error)
{
	struct experiment *experiment = rehearsal->experiment;
	const struct stage *stage = current(rehearsal);
	u32 kept = stage->rollback == ROLLBACK_ALL ? 0 :
		   rehearsal->current + (stage->rollback == ROLLBACK_NONE);
	u64 length = stage->end - stage->start;

	rehearsal->rejected = true;
	for (u32 i = kept; i < experiment->scenario->n_stages; i++)
		set_status(json_array_get(rehearsal->stages, i),
			   i > rehearsal->current ? "skipped" : "rolled-back");
	rehearsal->fallback = scenario_with_stages(experiment->scenario, kept, error);
	if (!rehearsal->fallback ||
	    !rollback_apply(experiment->fabric, experiment->scenario, rehearsal->fallback,
			    verdict_time(stage), error))
		return false;
	changes_follow(experiment, rehearsal->fallback, stage->end);
	if (stage->rollback == ROLLBACK_NONE)
		return true;
	loop_at(experiment->loop, stage->from + length, open_recovery, rehearsal);
	loop_at(experiment->loop, verdict_time(stage) + length, judge_recovery, rehearsal);
	return true;
}

/* An idle fabric would meet most criteria. */
static bool saw_traffic(const json_t *figures)
{
	const json_t *priority;
	size_t i;

	json_array_foreach(json_object_get(figures, "priorities"), i, priority)
		if (json_figure(priority, "packets"))
			return true;
	return false;
}

static void judge(struct rehearsal *rehearsal, GError **error)
{
	const struct stage *stage = current(rehearsal);
	json_t *record = json_array_get(rehearsal->stages, rehearsal->current);
	json_auto_t *figures = interval_measure(rehearsal->interval, error);
	bool holds = figures && try_criteria(stage, figures, rehearsal->stages, error);
	bool accepted = holds && (saw_traffic(figures) || !stage->criteria->len);

	if (*error)
		return;
	json_object_update(record, figures);
	set_status(record, accepted ? "accepted" : "rejected");
	if (accepted) {
		rehearsal->current++;
		return;
	}
	experiment_failure(rehearsal->experiment, "stage %s was rejected%s%s", stage->name,
			   holds ? ", as no traffic crossed the fabric," : "",
			   stage->rollback == ROLLBACK_NONE ? " and left in place" :
							      " and rolled back");
	reject(rehearsal, error);
}

static void close_interval(void *data)
{
	struct rehearsal *rehearsal = data;
	GError *error = NULL;

	if (!rehearsal->rejected)
		judge(rehearsal, &error);
	if (error)
		loop_fail(rehearsal->experiment->loop, error);
}

/* A misspelt name is better found now than when its stage comes. */
static bool check_criteria(struct rehearsal *rehearsal, GError **error)
{
	const struct scenario *scenario = rehearsal->experiment->scenario;
	json_auto_t *figures = interval_measure(rehearsal->interval, error);
	json_auto_t *stages = json_array();

	for (u32 i = 0; i < scenario->n_stages && !*error; i++) {
		json_t *stage = json_copy(figures);

		try_criteria(&scenario->stages[i], stage, stages, error);
		json_object_set_new(stage, "name", json_string(scenario->stages[i].name));
		json_array_append_new(stages, stage);
	}
	return !*error;
}

static bool start(struct experiment *experiment, void *state, GError **error)
{
	const struct scenario *scenario = experiment->scenario;
	struct rehearsal *rehearsal = state;

	if (!scenario->n_stages)
		return true;
	rehearsal->experiment = experiment;
	rehearsal->interval = interval_new(experiment);
	rehearsal->stages = json_array();
	for (u32 i = 0; i < scenario->n_stages; i++) {
		const struct stage *stage = &scenario->stages[i];

		json_array_append_new(rehearsal->stages,
				      json_pack("{ss ss sI sI sI}", "name", stage->name,
						"status", "unfinished",
						"start_ns", (json_int_t)stage->start,
						"from_ns", (json_int_t)stage->from,
						"end_ns", (json_int_t)stage->end));
		loop_at(experiment->loop, stage->from, open_interval, rehearsal);
		loop_at(experiment->loop, verdict_time(stage), close_interval, rehearsal);
	}
	return check_criteria(rehearsal, error);
}

static bool finish(struct experiment *experiment, void *state, GError **error)
{
	struct rehearsal *rehearsal = state;

	if (!rehearsal->stages)
		return true;
	interval_restore_peaks(rehearsal->interval, experiment->last);
	json_object_set(experiment->result, "stages", rehearsal->stages);
	if (!rehearsal->rejected && rehearsal->current < experiment->scenario->n_stages)
		experiment_failure(experiment,
				   "the traffic ended at %s, and stage %s lasts until %s",
				   figure_time((double)loop_now(experiment->loop)).text,
				   current(rehearsal)->name,
				   figure_time((double)current(rehearsal)->end).text);
	return true;
}

static void clear(void *state)
{
	struct rehearsal *rehearsal = state;

	g_clear_pointer(&rehearsal->interval, interval_free);
	scenario_free(rehearsal->fallback);
	json_decref(rehearsal->stages);
}

const struct experiment_part rehearsal_part = {
	.size = sizeof(struct rehearsal),
	.start = start,
	.finish = finish,
	.clear = clear,
};
