// SPDX-License-Identifier: GPL-2.0
/* One SONiC port's maps, buffers, marking, scheduling and watchdog, as our settings. */

#include "sonic.h"

#define AUTO		TC_LOSSLESS_AUTO
#define BYTES		RANGE(UNIT_SIZE, 0, TC_LOSSLESS_MAX_SIZE)
#define CLASS		RANGE(UNIT_COUNT, 0, 15)
#define WATCHDOG_TIME	RANGE(UNIT_TIME, TC_LOSSLESS_MIN_TIME, TC_LOSSLESS_MAX_TIME)

static json_t *indexed_row(const struct sonic *s, const char *table, const char *port, u32 index)
{
	g_autofree char *key = g_strdup_printf("%s|%u", port, index);

	return sonic_row(s, table, key);
}

/* A port's own map, or the switch's. */
static json_t *map_of(struct sonic *s, const struct sonic_port *port, const char *field,
		      const char *table)
{
	return sonic_follow(s, sonic_text(port->qos, field) ? port->qos :
			       sonic_row(s, "PORT_QOS_MAP", "global"), field, table);
}

static u32 look_up(struct sonic *s, const json_t *map, u32 from, u32 absent)
{
	return sonic_number(s, map, UNIT_TEXT(UNIT_COUNT, from), "", CLASS, absent);
}

/* A file of buffers alone shows its lossless groups by their headroom, or by "NULL". */
static bool has_headroom(struct sonic *s, const char *port, u32 prio)
{
	const json_t *group = indexed_row(s, "BUFFER_PG", port, prio);

	return !g_strcmp0(sonic_text(group, "profile"), "NULL") ||
	       sonic_text(sonic_follow(s, group, "profile", "BUFFER_PROFILE"), "xoff");
}

/* A bit for each priority in a list such as "3,4". */
static u8 read_prios(struct sonic *s, const json_t *row, const char *field)
{
	const char *list = sonic_text(row, field) ?: "";
	g_auto(GStrv) prios = g_strsplit(list, ",", -1);
	guint64 prio;
	u8 bits = 0;

	for (char **text = prios; *text && !*s->import->error; text++) {
		if (g_ascii_string_to_unsigned(g_strstrip(*text), 10, 0, 7, &prio, NULL))
			bits |= BIT(prio);
		else
			import_fail(s->import, sonic_line(s, field, list),
				    "%s is \"%s\", but must list priorities from 0 to 7", field,
				    list);
	}
	return bits;
}

void sonic_read_pfc(struct sonic *s, struct sonic_port *port)
{
	port->pfc = read_prios(s, port->qos, "pfc_enable");
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS && !sonic_table(s, "PORT_QOS_MAP"); prio++)
		port->pfc |= has_headroom(s, port->name, prio) << prio;
}

static u32 stock_class(u32 dscp)
{
	static const u8 classes[][2] = { { 3, 3 }, { 4, 4 },  { 5, 2 },
					 { 8, 0 }, { 46, 5 }, { 48, 6 } };

	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (classes[i][0] == dscp)
			return classes[i][1];
	return 1;
}

/* SONiC has a class, a queue and an ingress group where we have one priority. */
void sonic_read_maps(struct sonic *s, struct sonic_port *port)
{
	const json_t *classes = map_of(s, port, "dscp_to_tc_map", "DSCP_TO_TC_MAP");
	const json_t *queues = map_of(s, port, "tc_to_queue_map", "TC_TO_QUEUE_MAP");
	const json_t *groups = map_of(s, port, "tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP");
	const json_t *paused = map_of(s, port, "pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE");
	bool is_stock = !sonic_table(s, "DSCP_TO_TC_MAP");

	if (is_stock)
		sonic_note_once(s, "there is no DSCP_TO_TC_MAP, so SONiC's stock map is assumed");
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++) {
		u32 class = look_up(s, classes, dscp, is_stock ? stock_class(dscp) : 0);
		u32 queue = look_up(s, queues, class, class),
		    group = look_up(s, groups, class, class);
		bool by_group = queue >= TC_LOSSLESS_PRIOS ||
				(port->pfc & (BIT(queue) | BIT(group)));

		port->dscp_prio[dscp] = MIN(by_group ? group : queue, TC_LOSSLESS_PRIOS - 1);
		if (port->dscp_prio[dscp] != queue)
			sonic_note_once(
				s, "class %u has queue %u but group %u; it is priority %u here",
				class, queue, group, port->dscp_prio[dscp]);
	}
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if ((port->pfc & BIT(prio)) && look_up(s, paused, prio, prio) != prio)
			sonic_note_once(s, "PFC priority %u pauses another queue, but its own here",
					prio);
}

struct doc *sonic_write_maps(const struct sonic *s, const struct sonic_port *port)
{
	struct doc *settings = doc_new(DOC_MAP, s->import->input->file, 0);
	g_autoptr(GString) dscps = g_string_new(NULL), pfc = g_string_new("all:off");
	u32 counts[TC_LOSSLESS_PRIOS] = {}, usual = 0;

	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (++counts[port->dscp_prio[dscp]] > counts[usual])
			usual = port->dscp_prio[dscp];
	for (u32 dscp = 0; dscp < TC_LOSSLESS_DSCPS; dscp++)
		if (port->dscp_prio[dscp] != usual)
			g_string_append_printf(dscps, " %u:%u", dscp, port->dscp_prio[dscp]);
	for (u32 prio = 0; prio < TC_LOSSLESS_PRIOS; prio++)
		if (port->pfc & BIT(prio))
			g_string_append_printf(pfc, " %u:on", prio);
	doc_add_text(settings, "dscp-prio", "all:%u%s", usual, dscps->str);
	doc_add_text(settings, "prio-pfc", "%s", pfc->str);
	return settings;
}

static u64 read_alpha(struct sonic *s, const json_t *row)
{
	const char *field = sonic_text(row, "dynamic_th") ? "dynamic_th" : "default_dynamic_th";
	const char *text = sonic_text(row, field);
	u64 alpha = text ? buffer_alpha(text) : AUTO;

	if (!alpha && !*s->import->error)
		import_fail(s->import, sonic_line(s, field, text),
			    "%s is \"%s\", but must be from -8 to 7", field, text);
	return alpha;
}

static struct buffer_profile read_profile(struct sonic *s, const json_t *row)
{
	return (struct buffer_profile){
		.size = sonic_number(s, row, "size", "", BYTES, AUTO),
		.xon = sonic_number(s, row, "xon", "", BYTES, AUTO),
		.xoff = sonic_number(s, row, "xoff", "", BYTES, AUTO),
		.xon_offset = sonic_number(s, row, "xon_offset", "", BYTES, AUTO),
		.static_th = sonic_number(s, row, "static_th", "", BYTES, AUTO),
		.alpha = read_alpha(s, row),
	};
}

/* We account a lossless frame at its ingress group, and a lossy one at its egress queue. */
static void write_buffer(struct sonic *s, const struct sonic_port *port, u32 index,
			 struct doc *prio)
{
	bool is_lossless = port->pfc & BIT(index);
	const json_t *user = indexed_row(s, is_lossless ? "BUFFER_PG" : "BUFFER_QUEUE", port->name,
					 index);
	const json_t *row = sonic_follow(s, user, "profile", "BUFFER_PROFILE");
	struct buffer_profile profile;

	if (is_lossless && !sonic_text(row, "xoff"))
		sonic_note_once(s,
				"lossless groups with no headroom profile get automatic headroom");
	if (is_lossless && !row)
		row = json_object_iter_value(json_object_iter(
			sonic_table(s, "DEFAULT_LOSSLESS_BUFFER_PARAMETER")));
	profile = read_profile(s, row);

	if (is_lossless) {
		buffer_profile_write(&profile, prio);
		return;
	}
	if (profile.size != AUTO)
		doc_add_number(prio, "reserved", UNIT_SIZE, profile.size);
	if (profile.alpha != AUTO)
		doc_add_number(prio, "alpha", UNIT_FRACTION, profile.alpha);
	else if (profile.static_th != AUTO)
		doc_add_number(prio, "limit", UNIT_SIZE, profile.static_th);
}

/* Marking follows the thresholds for dropping, unless it has its own. */
static const char *ecn_field(const json_t *wred, const char *own, const char *dropping)
{
	return sonic_text(wred, own) ? own : dropping;
}

static void write_ecn(struct sonic *s, const json_t *queue, struct doc *prio)
{
	const json_t *wred = sonic_follow(s, queue, "wred_profile", "WRED_PROFILE");
	const char *mode = sonic_text(wred, "ecn") ?: "ecn_none";
	const char *min = ecn_field(wred, "ecn_green_min_threshold", "green_min_threshold");
	const char *max = ecn_field(wred, "ecn_green_max_threshold", "green_max_threshold");
	const char *share = ecn_field(wred, "ecn_green_mark_probability", "green_drop_probability");
	struct doc *ecn;

	/* Traffic without a policer is green. */
	if (!strstr(mode, "green") && !strstr(mode, "all")) {
		if (wred)
			sonic_note_once(s, "WRED that drops instead of marking is left out");
		doc_add_text(prio, "ecn", "off");
		return;
	}
	ecn = doc_add(prio, "ecn", DOC_MAP);
	if (sonic_text(wred, min))
		doc_add_number(ecn, "min", UNIT_SIZE, sonic_number(s, wred, min, "", BYTES, 0));
	if (sonic_text(wred, max))
		doc_add_number(ecn, "max", UNIT_SIZE, sonic_number(s, wred, max, "", BYTES, 0));
	doc_add_number(ecn, "probability", UNIT_FRACTION,
		       sonic_number(s, wred, share, "%", RANGE(UNIT_FRACTION, 0, TC_LOSSLESS_ONE),
				    TC_LOSSLESS_ONE));
}

static void write_scheduler(struct sonic *s, const json_t *queue, struct doc *prio)
{
	const json_t *scheduler = sonic_follow(s, queue, "scheduler", "SCHEDULER");

	if (sonic_text(scheduler, "pir") || sonic_text(scheduler, "cir"))
		sonic_note_once(s, "the shapers (cir, pir) of SCHEDULER are left out");
	if (same_word(sonic_text(scheduler, "type") ?: "", "strict"))
		doc_add_text(prio, "weight", "strict");
	else if (scheduler)
		doc_add_number(prio, "weight", UNIT_COUNT,
			       sonic_number(s, scheduler, "weight", "",
					    RANGE(UNIT_COUNT, 1, TC_LOSSLESS_MAX_WEIGHT), 1));
}

static void write_watchdog(struct sonic *s, const struct sonic_port *port, struct doc *settings)
{
	const json_t *row = sonic_row(s, "PFC_WD", port->name);
	u64 detect = sonic_number(s, row, "detection_time", "ms", WATCHDOG_TIME, 0);
	u64 restore = sonic_number(s, row, "restoration_time", "ms", WATCHDOG_TIME, 0);
	const char *action = sonic_text(row, "action") ?: "drop";
	struct doc *watchdog;

	if (!sonic_table(s, "PFC_WD") && !sonic_table(s, "PORT")) {
		sonic_note_once(s, "this part of a configuration has no PFC_WD; the watchdog stays "
				   "on");
		return;
	}
	if (!detect) {
		doc_add_text(settings, "watchdog", "off");
		return;
	}
	watchdog = doc_add(settings, "watchdog", DOC_MAP);
	doc_add_number(watchdog, "detect", UNIT_TIME, detect);
	if (restore)
		doc_add_number(watchdog, "restore", UNIT_TIME, restore);
	doc_add_text(watchdog, "action", "%s", action);
	if (word_index(action, WORDS("drop", "forward", "alert")) < 0 && !*s->import->error)
		import_fail(s->import, sonic_line(s, "action", action),
			    "action is \"%s\", but must be drop, forward or alert", action);
	if (sonic_text(port->qos, "pfcwd_sw_enable") &&
	    (port->pfc & ~read_prios(s, port->qos, "pfcwd_sw_enable")))
		sonic_note_once(s, "pfcwd_sw_enable is left out: our watchdog covers every lossless "
				   "priority");
}

struct doc *sonic_write_port(struct sonic *s, const struct sonic_port *port)
{
	struct doc *settings = sonic_write_maps(s, port),
		   *prios = doc_add(settings, "prio", DOC_MAP);
	bool knows_queues = sonic_table(s, "QUEUE") || sonic_table(s, "PORT");

	if (!knows_queues)
		sonic_note_once(s, "this part of a configuration has no QUEUE; ECN keeps our "
				   "defaults");
	for (u32 index = 0; index < TC_LOSSLESS_PRIOS; index++) {
		const json_t *queue = indexed_row(s, "QUEUE", port->name, index);
		struct doc *prio = doc_add(prios, UNIT_TEXT(UNIT_COUNT, index), DOC_MAP);

		write_buffer(s, port, index, prio);
		write_scheduler(s, queue, prio);
		if (knows_queues)
			write_ecn(s, queue, prio);
	}
	write_watchdog(s, port, settings);
	if (!g_strcmp0(sonic_text(port->row, "pfc_asym"), "on"))
		sonic_note_once(s, "asymmetric PFC is left out");
	if (sonic_text(port->qos, "dot1p_to_tc_map"))
		sonic_note_once(s, "dot1p_to_tc_map is left out, as the fabric is routed and "
				   "untagged");
	return settings;
}
