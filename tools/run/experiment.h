/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of a scenario, in the kernel that carries it. The fabric is built, each
 * part sets its timers, the loop runs while anything holds it, and each part adds
 * to the result. The parts are listed in experiment.c.
 */
#ifndef ROCELAB_EXPERIMENT_H
#define ROCELAB_EXPERIMENT_H

#include "fabric/snapshot.h"
#include "telemetry/telemetry.h"
#include "traffic/traffic.h"

#define RESULT_VERSION 1

/* The files of "run --out". */
#define RESULT_FILE	"result.json"
#define SCENARIO_FILE	"scenario.yaml"
#define FABRIC_FILE	"fabric.json"
#define FCT_FILE	"fct.txt"

struct experiment {
	const struct scenario *scenario;
	const char *out;		/* the directory of "--out", or NULL */
	const struct telemetry_request *telemetry;
	bool virtual_time;
	struct fabric *fabric;
	struct loop *loop;
	struct traffic *traffic;
	struct changes *changes;
	struct snapshot *last;		/* taken when the loop has ended */
	json_t *result;
};

/* Each function may be NULL. */
struct experiment_part {
	size_t size;			/* of its state, which starts as zeros */
	bool (*start)(struct experiment *experiment, void *state, GError **error);
	bool (*finish)(struct experiment *experiment, void *state, GError **error);
	void (*clear)(void *state);	/* always called, last */
};

extern const struct experiment_part incast_part, shut_ports_part;
extern const struct experiment_part changes_part, commands_part, results_part, lateness_part;

/* From the time @from on, makes the timed changes of @other in place of the scenario's. */
void changes_follow(struct experiment *experiment, const struct scenario *other, u64 from);

/* Adds what the counters say to the "summary" of @result, and gives it "priorities". */
void results_count(const struct snapshot *snapshot, json_t *result);
bool has_only_udp(const struct scenario *scenario);

/* A failure makes the run exit 1. A note only informs. */
void experiment_failure(struct experiment *experiment, const char *format, ...) G_GNUC_PRINTF(2, 3);
void experiment_note(struct experiment *experiment, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the result. A @disposable kernel is about to end, so nothing is taken down. */
json_t *experiment_run(const struct scenario *scenario, const char *out,
		       const struct telemetry_request *telemetry, bool disposable, GError **error);

#endif
