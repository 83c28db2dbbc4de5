// SPDX-License-Identifier: GPL-2.0
/* "rocelab why", on a stored run or on the fabric that is up. */

#include <linux/time64.h>

#include "cli/cli.h"
#include "inquiry.h"
#include "run/engine.h"
#include "run/files.h"
#include "scenario/doc.h"

#define MAX_INTERVAL_NS (24ULL * 3600 * NSEC_PER_SEC)

static int present(const struct snapshot *snapshot, bool as_json)
{
	AUTO_FREE(diagnosis) diagnosis = diagnose(snapshot);

	if (as_json) {
		json_auto_t *json = diagnosis_json(diagnosis);

		write_json(json, stdout);
	} else {
		diagnosis_print(diagnosis, stdout);
	}
	return diagnosis->findings->list->len ? EXIT_FINDINGS : EXIT_FINE;
}

/* A counter that has fallen began again, with a new qdisc or device. */
static void subtract(u64 *now, u64 then)
{
	if (*now >= then)
		*now -= then;
}

static void subtract_port(struct port_state *now, const struct port_state *then)
{
	static const int counters[] = {
		TCA_LOSSLESS_COUNTER_PACKETS, TCA_LOSSLESS_COUNTER_BYTES,
		TCA_LOSSLESS_COUNTER_DROPS, TCA_LOSSLESS_COUNTER_ECN_MARKED,
		TCA_LOSSLESS_COUNTER_PAUSE_RX, TCA_LOSSLESS_COUNTER_PAUSED_NS,
		TCA_LOSSLESS_COUNTER_WD_EVENTS, TCA_LOSSLESS_COUNTER_WD_DROPS,
		TCA_LOSSLESS_COUNTER_RX_PACKETS, TCA_LOSSLESS_COUNTER_RX_BYTES,
		TCA_LOSSLESS_COUNTER_RX_DROPS, TCA_LOSSLESS_COUNTER_HEADROOM_DROPS,
		TCA_LOSSLESS_COUNTER_PAUSE_TX,
	};
	static const int stats[] = {
		TCA_LOSSLESS_STATS_FEC_CORRECTED, TCA_LOSSLESS_STATS_FEC_UNCORRECTED,
		TCA_LOSSLESS_STATS_STORMS_PREVENTED,
	};

	for_each_prio(prio)
		for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
			subtract(&now->counters[prio][counters[i]], then->counters[prio][counters[i]]);
	for (size_t i = 0; i < G_N_ELEMENTS(stats); i++)
		subtract(&now->stats[stats[i]], then->stats[stats[i]]);
	subtract(&now->device_drops, then->device_drops);
	/* The link's first coming up stays counted. */
	subtract(&now->carrier_ups, then->carrier_ups - then->up);
}

/* A NIC's peak is evidence by itself, so it must not be from before. */
static void forget_old_peaks(struct port_state *now, const struct port_state *then)
{
	const int peak = TCA_LOSSLESS_COUNTER_INGRESS_PEAK;

	for_each_prio(prio) {
		u64 *counters = now->counters[prio];

		if (counters[peak] == then->counters[prio][peak])
			counters[peak] = counters[TCA_LOSSLESS_COUNTER_INGRESS_BYTES];
	}
}

/* Leaves in @now what has been counted since @then. Levels and switches' peaks stay. */
static void subtract_snapshot(struct snapshot *now, const struct snapshot *then)
{
	for (u32 port = 0; port < now->scenario->n_ports; port++)
		subtract_port(&now->ports[port], &then->ports[port]);
	for (u32 host = 0; host < now->scenario->n_hosts; host++) {
		u32 port = now->scenario->nodes[now->scenario->hosts[host]].ports[0];
		GArray *counters = now->nics[host].counters;

		forget_old_peaks(&now->ports[port], &then->ports[port]);
		for (guint i = 0; i < counters->len; i++) {
			struct nic_counter *counter = &g_array_index(counters, struct nic_counter, i);

			subtract(&counter->value, nic_counter(&then->nics[host], counter->name));
		}
	}
}

static bool observe(struct snapshot *now, u64 interval_ns, GError **error)
{
	AUTO_FREE(fabric) fabric = fabric_attach(now->scenario, error);
	AUTO_FREE(snapshot) then = snapshot_new(now->scenario);

	if (!fabric || (interval_ns && !snapshot_read(then, fabric, SNAPSHOT_COUNTERS, error)))
		return false;
	g_usleep(interval_ns / NSEC_PER_USEC);
	/* The counters first and alone, so that they are as nearly of one moment as can be. */
	if (!snapshot_read(now, fabric, SNAPSHOT_COUNTERS, error) ||
	    !snapshot_read(now, fabric, SNAPSHOT_SETTINGS, error))
		return false;
	subtract_snapshot(now, then);
	return true;
}

static int why_live(u64 interval_ns, bool as_json)
{
	g_autoptr(GError) error = NULL;

	AUTO_FREE(scenario) scenario = fabric_published_scenario(&error);
	AUTO_FREE(snapshot) snapshot = scenario ? snapshot_new(scenario) : NULL;

	if (!snapshot || !observe(snapshot, interval_ns, &error))
		return cli_fail(error);
	return present(snapshot, as_json);
}

static int why_stored(const char *directory, bool as_json)
{
	g_autoptr(GError) error = NULL;

	AUTO_FREE(stored_run) run = stored_run_read(directory, &error);

	return run ? present(run->snapshot, as_json) : cli_fail(error);
}

static int why_main(int argc, char **argv)
{
	g_autofree char **words = g_memdup2(argv, (argc + 1) * sizeof(*argv));
	gboolean live = FALSE, json = FALSE;
	g_autofree char *interval = NULL;
	const GOptionEntry entries[] = {
		{ "live", 0, 0, G_OPTION_ARG_NONE, &live, "Examine the fabric that is up", NULL },
		{ "interval", 0, 0, G_OPTION_ARG_STRING, &interval,
		  "With --live: watch for this long, and pass over what came before", "TIME" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print findings and pauses as JSON", NULL },
		{}
	};
	g_autoptr(GError) error = NULL;
	int n_words = argc;
	u64 interval_ns = 0;

	if (!cli_parse(&n_words, &words, "DIR | --live", entries, &error))
		return cli_fail(error);
	if (n_words != (live ? 1 : 2))
		fail_at(&error, NULL, 0, "why takes the directory of \"run --out\", or else --live");
	if (interval && !live)
		fail_at(&error, NULL, 0, "--interval needs --live");
	if (interval && (!unit_parse(UNIT_TIME, interval, &interval_ns) ||
			 interval_ns < NSEC_PER_USEC || interval_ns > MAX_INTERVAL_NS))
		fail_at(&error, NULL, 0, "--interval is \"%s\", but must be a time from 1us to a day",
			interval);
	if (error)
		return cli_fail(error);
	if (!live)
		return why_stored(words[1], json);
	return engine_has_guest() ? engine_forward(argc, argv) : why_live(interval_ns, json);
}

ROCELAB_COMMAND(why, "why", "Name the root cause of pauses and drops", why_main);
