// SPDX-License-Identifier: GPL-2.0
/* Runs the detectives, names the victims, and presents the result. */

#include "inquiry.h"

/* Victims are named for so many findings, which keeps a large fabric's output in proportion. */
#define FINDINGS_WITH_VICTIMS	64
#define LISTED_PAUSES		16

bool has_finding_up_to(const struct inquiry *q, enum rank rank)
{
	for (guint i = 0; i < q->findings->list->len; i++)
		if (((const struct finding *)q->findings->list->pdata[i])->rank <= rank)
			return true;
	return false;
}

const char *nic_setting_of(const struct inquiry *q, u32 port, const char *name)
{
	const GArray *settings = nic_of(q, port)->settings;

	for (guint i = 0; i < settings->len; i++)
		if (!strcmp(g_array_index(settings, struct nic_setting, i).name, name))
			return g_array_index(settings, struct nic_setting, i).value;
	return "";
}

static bool is_rooted_at(const struct pause_edge *edge, const struct finding *finding)
{
	for (guint i = 0; finding->cycle && i < finding->cycle->len; i++)
		if (edge->origin == g_array_index(finding->cycle, u32, i))
			return true;
	return port_link(edge->origin) == port_link(finding->port);
}

/* The hosts in the finding's pause tree and, if it loses frames, those that sent some again. */
static GArray *victims_of(const struct inquiry *q, const struct finding *finding)
{
	const struct scenario *scenario = q->scenario;
	bool *paused = g_new0(bool, scenario->n_nodes);
	GArray *victims = g_array_new(FALSE, FALSE, sizeof(u32));
	bool loses = finding->rank <= RANK_LOSS || finding->rank == RANK_WATCHDOG;

	for_each_pause(edge, q)
		paused[scenario->ports[edge->port].node] |= is_rooted_at(edge, finding);
	for (u32 i = 0; i < scenario->n_hosts; i++) {
		const struct nic_state *nic = &q->snapshot->nics[i];

		if (paused[scenario->hosts[i]] || (loses && nic_counter(nic, "retransmitted_pkts")))
			g_array_append_val(victims, scenario->hosts[i]);
	}
	g_free(paused);
	return victims;
}

struct diagnosis *diagnose(const struct snapshot *snapshot)
{
	static void (*const detectives[])(struct inquiry *) = {
		find_storms, find_deadlocks, find_bad_links, find_small_mtus, find_mismatches,
		find_lossy_classes, find_short_headroom, find_missing_ecn, find_collisions,
		find_backpressure, find_other_losses,
	};
	g_autofree bool *blamed = g_new0(bool, snapshot->scenario->n_links);
	struct diagnosis *diagnosis = g_new(struct diagnosis, 1);
	struct inquiry q = {
		.scenario = snapshot->scenario,
		.snapshot = snapshot,
		.ports = snapshot->ports,
		.findings = findings_new(snapshot->scenario),
		.pauses = g_array_new(FALSE, FALSE, sizeof(struct pause_edge)),
		.blamed = blamed,
	};

	trace_pauses(&q);
	for (size_t i = 0; i < G_N_ELEMENTS(detectives); i++)
		detectives[i](&q);
	findings_sort(q.findings);
	for (guint i = 0; i < MIN(q.findings->list->len, FINDINGS_WITH_VICTIMS); i++) {
		struct finding *finding = q.findings->list->pdata[i];

		if (!finding->victims)
			finding->victims = victims_of(&q, finding);
	}
	*diagnosis = (struct diagnosis){ q.findings, q.pauses };
	return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	findings_free(diagnosis->findings);
	g_array_unref(diagnosis->pauses);
	g_free(diagnosis);
}

json_t *diagnosis_json(const struct diagnosis *diagnosis)
{
	const struct scenario *scenario = diagnosis->findings->scenario;
	json_t *json = findings_json(diagnosis->findings), *pauses = json_array();

	for_each_pause(edge, diagnosis) {
		json_t *pause = place_json(scenario, edge->port);

		json_object_update_new(pause, json_pack("{si sI sf so so}", "prio", edge->prio,
							"paused_ns", (json_int_t)edge->paused_ns,
							"share", edge->share,
							"next", place_json(scenario, edge->next),
							"origin", place_json(scenario, edge->origin)));
		json_array_append_new(pauses, pause);
	}
	json_object_set_new(json, "pauses", pauses);
	return json;
}

/* The queues that waited for @port, and below each those that waited for it. */
static void print_branches(const struct diagnosis *diagnosis, const struct pause_edge *stem,
			   u32 port, int depth, u32 *room, FILE *out)
{
	const struct scenario *scenario = diagnosis->findings->scenario;

	for_each_pause(edge, diagnosis) {
		if (edge->next != port || edge->origin != stem->origin || edge->prio != stem->prio)
			continue;
		if (!*room)
			return;
		fprintf(out, "%*s<- %s:%s paused %s (%.0f%%)\n", 2 * depth, "",
			PLACE(scenario, edge->port), TIME_TEXT(edge->paused_ns), 100 * edge->share);
		if (!--*room)
			fputs("  (--json lists every paused queue)\n", out);
		if (edge->port != stem->origin)
			print_branches(diagnosis, stem, edge->port, depth + 1, room, out);
	}
}

void diagnosis_print(const struct diagnosis *diagnosis, FILE *out)
{
	const struct findings *findings = diagnosis->findings;
	u32 room = LISTED_PAUSES;

	findings_print(findings, out);
	for_each_pause(edge, diagnosis) {
		if (!findings->list->len || !is_rooted_at(edge, findings->list->pdata[0]))
			continue;
		fprintf(out, "\nPauses of priority %u start at %s:%s\n", edge->prio,
			PLACE(findings->scenario, edge->origin));
		print_branches(diagnosis, edge, edge->origin, 1, &room, out);
		return;
	}
}
