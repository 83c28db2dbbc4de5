// SPDX-License-Identifier: GPL-2.0

#include "assertion.h"
#include "build.h"
#include "stages.h"

#define MAX_STAGES	256
#define MIN_OBSERVE_NS	1000

static void read_criteria(struct stage *stage, const struct doc *list, GError **error)
{
	for (u32 i = 0; i < doc_count(list) && !*error; i++) {
		const struct doc *item = doc_item(list, i);
		g_autoptr(GError) cause = NULL;
		struct assertion *criterion = assertion_parse(doc_text(item, error), &cause);

		if (criterion)
			g_ptr_array_add(stage->criteria, criterion);
		else
			doc_fail(error, item, "%s", cause->message);
	}
}

static void check_changes(const struct doc *changes, GError **error)
{
	for (u32 i = 0; i < doc_count(changes); i++) {
		const struct doc *change = doc_item(changes, i);

		if (doc_expect(change, DOC_MAP, error) && doc_get(change, "at"))
			doc_fail(error, change,
				 "a stage's changes are made as it starts, and take no \"at\"");
	}
}

static void read_stage(const struct scenario *s, struct stage *stage, const struct doc *map,
		       GError **error)
{
	u64 earliest = stage == s->stages ? 0 : stage[-1].end;

	stage->criteria = g_ptr_array_new_with_free_func((GDestroyNotify)assertion_free);
	if (!doc_expect_keys(map, WORDS("name", "at", "changes", "settle", "observe", "accept",
					"rollback"), error))
		return;
	stage->name = doc_text(doc_require(map, "name", error), error);
	check_name(map, stage->name, error);
	stage->start = doc_get_number(map, "at", TIME_RANGE, earliest, error);
	stage->from = stage->start + doc_get_number(map, "settle", TIME_RANGE, 0, error);
	stage->end = stage->from + doc_number(doc_require(map, "observe", error),
					      RANGE(UNIT_TIME, MIN_OBSERVE_NS, MAX_TIME), error);
	stage->rollback = doc_get_choice(map, "rollback", WORDS("stage", "all", "none"),
					 ROLLBACK_STAGE, error);
	stage->changes = doc_get(map, "changes");
	check_changes(stage->changes, error);
	read_criteria(stage, doc_get(map, "accept"), error);

	if (stage->start < earliest)
		doc_fail(error, map, "this stage starts before the one above it ends, at %s",
			 UNIT_TEXT(UNIT_TIME, earliest));
	for (const struct stage *other = s->stages; other < stage && !*error; other++)
		if (!strcmp(other->name, stage->name))
			doc_fail(error, map, "there is a stage called \"%s\" already", stage->name);
}

bool stages_build(struct scenario *s, GError **error)
{
	const struct doc *list = doc_get(s->doc, "stages");

	if (doc_count(list) > MAX_STAGES)
		return doc_fail(error, list, "more than the limit of %d stages", MAX_STAGES);
	s->stages = scenario_alloc(s, doc_count(list), sizeof(struct stage));
	for (; s->n_stages < doc_count(list) && !*error; s->n_stages++)
		read_stage(s, &s->stages[s->n_stages], doc_item(list, s->n_stages), error);
	return !*error;
}

void stages_clear(struct scenario *scenario)
{
	for (u32 i = 0; i < scenario->n_stages; i++)
		g_ptr_array_unref(scenario->stages[i].criteria);
}

struct scenario *scenario_with_stages(const struct scenario *scenario, u32 n, GError **error)
{
	struct doc *doc = doc_copy(scenario->doc);

	AUTO_FREE(doc) all = doc_take(doc, "stages");

	for (u32 i = 0; i < n; i++)
		doc_append(doc_ensure_list(doc, "stages"), NULL, doc_copy(doc_item(all, i)));
	return scenario_build(doc, g_ptr_array_new_with_free_func(g_free), error);
}
