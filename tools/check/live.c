// SPDX-License-Identifier: GPL-2.0
/* Checking the fabric that is up, and comparing it with its file. */

#include "checker.h"

/* A copy of a scenario's nodes and ports, with the kernel's settings in place of the file's. */
struct live {
	struct scenario scenario;
	GPtrArray *owned;
};

static void *own(struct live *live, void *memory)
{
	g_ptr_array_add(live->owned, memory);
	return memory;
}

static const struct nic_settings *copy_nic(struct live *live, const GArray *settings)
{
	size_t bytes = settings->len * sizeof(struct nic_setting);
	struct nic_settings *nic = own(live, g_malloc(sizeof(*nic) + bytes));

	nic->n = settings->len;
	memcpy(nic->setting, settings->data, bytes);
	return nic;
}

static void live_init(struct live *live, const struct snapshot *snapshot)
{
	struct scenario *s = &live->scenario;

	*s = *snapshot->scenario;
	live->owned = g_ptr_array_new_with_free_func(g_free);
	s->nodes = own(live, g_memdup2(s->nodes, s->n_nodes * sizeof(*s->nodes)));
	s->ports = own(live, g_memdup2(s->ports, s->n_ports * sizeof(*s->ports)));

	for (u32 i = 0; i < s->n_ports; i++) {
		const struct port_state *state = &snapshot->ports[i];
		struct node *node = &s->nodes[s->ports[i].node];

		s->ports[i].settings.mtu = state->mtu;
		s->ports[i].settings.down = !state->up || !snapshot->ports[port_peer(i)].up;
		if (!state->lossless)
			continue;
		s->ports[i].settings.given = &state->settings;
		node->settings.pool = state->pool;
		node->settings.shared_headroom =
			state->shared_headroom == TC_LOSSLESS_AUTO ? 0 : state->shared_headroom;
	}
	for (u32 i = 0; i < s->n_hosts; i++)
		if (snapshot->nics[i].settings && snapshot->nics[i].settings->len)
			s->nodes[s->hosts[i]].settings.nic = copy_nic(live,
								      snapshot->nics[i].settings);
}

void check_snapshot(const struct snapshot *snapshot, struct findings *findings)
{
	struct live live;

	live_init(&live, snapshot);
	check_fabric(&live.scenario, findings);
	g_ptr_array_unref(live.owned);
}

static void restore_qdisc(struct checker *c, struct finding *finding, u32 port,
			  const struct port_settings *filed)
{
	g_autoptr(GString) words = g_string_new(NULL);
	const struct port *at = &c->scenario->ports[port];
	struct lossless_settings bare;

	lossless_settings_init(&bare);
	append_tc_words(words, &bare, filed->given);
	finding_fix_on(c->findings, finding, at->node, "tc qdisc replace dev %s root lossless%s",
		       at->ifname, words->str);
}

static void compare_qdisc(struct checker *c, const struct port_state *state, u32 port,
			  const struct port_settings *filed)
{
	g_autoptr(GString) has = g_string_new(NULL), says = g_string_new(NULL);
	const struct port_settings at_live_mtu = { filed->given, state->mtu, false };
	struct lossless_settings wanted;

	if (!state->lossless) {
		restore_qdisc(c, report(c, KIND_DRIFT, port, "The port has no lossless qdisc."),
			      port, filed);
		return;
	}
	port_settings_resolve(&wanted, &at_live_mtu);
	if (wanted.seed == TC_LOSSLESS_AUTO)
		wanted.seed = state->settings.seed;
	append_tc_words(has, &wanted, &state->settings);
	append_tc_words(says, &state->settings, &wanted);
	if (has->len)
		restore_qdisc(c,
			      report(c, KIND_DRIFT, port,
				     "The port has \"%s\", but the file means \"%s\".",
				     has->str + 1, g_strchug(says->str)),
			      port, filed);
}

static void compare_device(struct checker *c, u32 index, const struct port_settings *filed)
{
	const struct port *port = &c->scenario->ports[index];

	if (port->settings.mtu != filed->mtu)
		finding_fix_on(c->findings,
			       report(c, KIND_DRIFT, index, "The MTU is %u, but %u in the file.",
				      port->settings.mtu, filed->mtu),
			       port->node, "ip link set dev %s mtu %u", port->ifname, filed->mtu);
	if (port->settings.down != filed->down)
		finding_fix_on(c->findings,
			       report(c, KIND_DRIFT, index, "The link is %s, unlike in the file.",
				      filed->down ? "up" : "down"),
			       port->node, "ip link set dev %s %s", port->ifname,
			       filed->down ? "down" : "up");
}

static void compare_size(struct checker *c, u32 port, const char *name, u64 has, u64 filed)
{
	struct quantity text[] = { unit_format(UNIT_SIZE, has), unit_format(UNIT_SIZE, filed) };
	const char *wanted = filed == TC_LOSSLESS_AUTO ? "auto" : text[1].text;

	if (has != filed)
		finding_fix_tc(c->findings,
			       report(c, KIND_DRIFT, port, "The %s is %s, but %s in the file.",
				      name, has == TC_LOSSLESS_AUTO ? "auto" : text[0].text,
				      wanted),
			       port, "%s %s", name, wanted);
}

static void compare_nic_setting(struct checker *c, u32 node, const char *name, const char *filed)
{
	const struct node *host = &c->scenario->nodes[node];
	const char *has = nic_settings_get(host->settings.nic, name) ?: "missing";
	bool are_numbers = g_ascii_isdigit(*has) && g_ascii_isdigit(*filed);
	double ours = g_ascii_strtod(filed, NULL);

	/* The NIC rounds to its own units. */
	if (!strcmp(filed, "auto") || !strcmp(has, filed) ||
	    (are_numbers && ABS(g_ascii_strtod(has, NULL) - ours) <= ours / 1000))
		return;
	finding_fix_nic(c->findings,
			report(c, KIND_DRIFT, host->ports[0],
			       "The NIC's %s is %s, but %s in the file.", name, has, filed),
			node, name, filed);
}

static void compare_node(struct checker *c, u32 index, const struct scenario *file,
			 const struct node_settings *filed)
{
	const struct node *node = &c->scenario->nodes[index];
	const struct quantity tclass = unit_format(UNIT_COUNT, file->tclass);
	/* As in the NIC, spraying brings NSCC, and either brings selective repeat. */
	bool sprays = !g_strcmp0(nic_settings_get(filed->nic, "spray"), "on");
	bool selective = sprays || !g_strcmp0(nic_settings_get(filed->nic, "algorithm"), "nscc");
	const struct nic_setting defaults[] = {
		{ "algorithm", sprays ? "nscc" : "dcqcn" },
		{ "recovery", selective ? "selective" : "go-back-n" },
		{ "profile", "tuned" }, { "cnp_dscp", "48" }, { "spray", "off" },
		{ "traffic_class", tclass.text },
	};

	if (node->is_switch) {
		compare_size(c, node->ports[0], "pool", node->settings.pool, filed->pool);
		compare_size(c, node->ports[0], "shared-headroom", node->settings.shared_headroom,
			     filed->shared_headroom);
		return;
	}
	for (u32 i = 0; i < filed->nic->n; i++)
		compare_nic_setting(c, index, filed->nic->setting[i].name,
				    filed->nic->setting[i].value);
	for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
		if (!nic_settings_get(filed->nic, defaults[i].name))
			compare_nic_setting(c, index, defaults[i].name, defaults[i].value);
}

/* The port of @file with the same names, at both ends of its link, or NO_INDEX. */
static u32 counterpart(const struct scenario *s, const struct scenario *file, u32 port)
{
	u32 found[2];

	for (u32 end = 0; end < 2; end++) {
		const struct port *at = &s->ports[port ^ end];
		u32 node = scenario_find_node(file, s->nodes[at->node].name);

		found[end] = node == NO_INDEX ? node : scenario_find_port(file, node, at->name);
	}
	return found[0] != NO_INDEX && found[1] == port_peer(found[0]) ? found[0] : NO_INDEX;
}

static void compare(struct checker *c, const struct snapshot *snapshot, const struct scenario *file)
{
	static const char rebuild[] = "# rocelab down, then rocelab up with the file";
	const struct scenario *s = c->scenario;
	u32 matched = 0;

	for (u32 port = 0; port < s->n_ports; port++) {
		u32 filed = counterpart(s, file, port), node = s->ports[port].node;

		if (filed == NO_INDEX) {
			finding_fix(report(c, KIND_DRIFT, port,
					   "The file has no link from here to %s:%s.",
					   PLACE(s, port_peer(port))),
				    rebuild);
			continue;
		}
		matched++;
		compare_qdisc(c, &snapshot->ports[port], port, &file->ports[filed].settings);
		compare_device(c, port, &file->ports[filed].settings);
		if (port == s->nodes[node].ports[0])
			compare_node(c, node, file, &file->nodes[file->ports[filed].node].settings);
	}
	if (matched < file->n_ports)
		finding_fix(report(c, KIND_DRIFT, 0, "The fabric lacks %u of the file's %u links.",
				   (file->n_ports - matched) / 2, file->n_links), rebuild);
}

void check_drift(const struct snapshot *snapshot, const struct scenario *file,
		 struct findings *findings)
{
	struct checker *c;
	struct live live;

	live_init(&live, snapshot);
	c = checker_new(&live.scenario, findings);
	compare(c, snapshot, file);
	checker_free(c);
	g_ptr_array_unref(live.owned);
}
