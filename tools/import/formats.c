// SPDX-License-Identifier: GPL-2.0
/* Telling a file's format from its content. */

#include "rows.h"

/* How far into a file a mark of its format must be. */
#define HEAD_BYTES (64 << 10)

static const struct format scenario = { "scenario", ROLE_SCENARIO, NULL, 0 };
static const struct format containerlab = {
	"containerlab", ROLE_TOPOLOGY, import_containerlab, 0
};
static const struct format dot = { "dot", ROLE_TOPOLOGY, import_dot, 16 };
static const struct format ns3_topology = {
	"ns3-topology", ROLE_TOPOLOGY, import_ns3_topology, 0
};
static const struct format ns3_config = { "ns3-config", ROLE_CONFIG, import_ns3_config, 1 };
static const struct format sonic = { "sonic", ROLE_CONFIG, import_sonic, 16 };
static const struct format pg_profile = { "pg-profile", ROLE_CONFIG, import_pg_profile, 0 };
static const struct format ns3_flows = { "ns3-flows", ROLE_FLOWS, import_ns3_flows, 0 };
static const struct format distribution = { "distribution", ROLE_FLOWS, import_distribution, 0 };

/* The first that matches decides. */
static const struct {
	const char *pattern;
	const struct format *format;
} marks[] = {
	{ "\\A\\s*\\{(?![\\s\\S]*\"topology\"\\s*:)\\s*[\"}/]", &sonic },
	{ "\\A(?>\\s|#.*|//.*|/\\*[\\s\\S]*?\\*/)*+(strict\\s+)?(di)?graph\\b(?!\\s*:)", &dot },
	{ "^\\s*+(version|topology|traffic)\\s*:", &scenario },
	{ "^[ \\t]*+(ENABLE_QCN|CC_MODE|PACKET_PAYLOAD_SIZE|(TOPOLOGY|FLOW)_FILE|K(MIN|MAX)(_MAP)?|"
	  "BUFFER_SIZE|RATE_AI|RP_TIMER|ENABLE_PFC)[ \\t]", &ns3_config },
};

static const struct format *format_of_table(const struct input *input)
{
	g_autoptr(GError) error = NULL;
	AUTO_ROWS rows = rows_of(input, &error);

	if (!rows_first_numeric(&rows))
		return NULL;
	if (rows.n == 1)
		return &ns3_flows;
	if (rows.n == 2)
		return &distribution;
	return g_ascii_tolower(strchr(rows.words[1], '\0')[-1]) == 'm' ? &pg_profile :
									 &ns3_topology;
}

static const struct format *format_of(const struct input *input)
{
	g_autofree char *head = g_utf8_make_valid(input->text,
						  (gssize)strnlen(input->text, HEAD_BYTES));

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (g_regex_match_simple(marks[i].pattern, head,
					 G_REGEX_CASELESS | G_REGEX_MULTILINE, 0))
			return marks[i].format;
	return format_of_table(input) ?: &scenario;
}

static void read_yaml(struct input *input, GError **error)
{
	const struct doc *topology;

	input->yaml = yaml_read(input->file, input->text, error);
	if (input->yaml && input->yaml->kind != DOC_MAP)
		doc_fail(error, input->yaml,
			 "this is not a scenario, nor a SONiC, containerlab, DOT or ns-3 file");
	topology = doc_get(input->yaml, "topology");
	if (doc_get(topology, "nodes") && !doc_get(input->yaml, "version"))
		input->format = &containerlab;
}

static void check_size(const struct input *input, GError **error)
{
	size_t limit = (size_t)input->format->max_mib << 20;

	if (limit && strlen(input->text) > limit)
		fail_at(error, input->file, input_line_at(input->text, limit),
			"the file is larger than the limit of %u MiB for its format, %s",
			input->format->max_mib, input->format->name);
}

struct input *input_open(const char *file, const char *text, GError **error)
{
	AUTO_FREE(input) input = g_new0(struct input, 1);

	input->file = g_strdup(file);
	input->text = text ? g_strdup(text) : input_read(file, error);
	if (!input->text)
		return NULL;
	input->format = format_of(input);
	check_size(input, error);
	if (input->format == &scenario)
		read_yaml(input, error);
	return *error ? NULL : g_steal_pointer(&input);
}

void input_free(struct input *input)
{
	doc_free(input->yaml);
	g_free(input->file);
	g_free(input->text);
	g_free(input);
}
