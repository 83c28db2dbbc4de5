// SPDX-License-Identifier: GPL-2.0

#include "rollback.h"

/* Every port's and node's settings at one moment. */
struct moment {
	struct port_settings *ports;
	struct node_settings *nodes;
};

static struct moment moment_of(const struct scenario *s, u64 time)
{
	struct moment moment = {
		g_new(struct port_settings, s->n_ports), g_new(struct node_settings, s->n_nodes)
	};

	for (u32 i = 0; i < s->n_ports; i++)
		moment.ports[i] = s->ports[i].settings;
	for (u32 i = 0; i < s->n_nodes; i++)
		moment.nodes[i] = s->nodes[i].settings;
	for (u32 n = 0; n < s->n_changes && s->changes[n].at <= time; n++) {
		const struct change *change = &s->changes[n];

		for (u32 i = 0; i < change->n_ports; i++)
			moment.ports[change->ports[i].port] = change->ports[i].after;
		for (u32 i = 0; i < change->n_nodes; i++)
			moment.nodes[change->nodes[i].node] = change->nodes[i].after;
	}
	return moment;
}

static void moment_clear(struct moment *moment)
{
	g_free(moment->ports);
	g_free(moment->nodes);
}

/* Two scenarios share no pointers, and fabric_apply() leaves alone what has the same one. */
static struct port_change port_difference(u32 port, struct port_settings from,
					  struct port_settings to)
{
	if (!memcmp(from.given, to.given, sizeof(*to.given)))
		to.given = from.given;
	return (struct port_change){ port, from, to };
}

/* The files to write. What was never given goes back to "auto", or to @forced_class if any. */
static struct nic_settings *nic_difference(const struct nic_settings *from,
					   const struct nic_settings *to, const char *forced_class)
{
	struct nic_settings *writes = g_malloc0(sizeof(*writes) + from->n * sizeof(*from->setting));

	for (u32 i = 0; i < from->n; i++) {
		const char *name = from->setting[i].name;
		bool is_forced = forced_class && !strcmp(name, "traffic_class");
		const char *value = nic_settings_get(to, name) ?: is_forced ? forced_class : "auto";

		if (strcmp(value, from->setting[i].value))
			writes->setting[writes->n++] = (struct nic_setting){ name, value };
	}
	return writes;
}

bool rollback_apply(struct fabric *fabric, const struct scenario *from, const struct scenario *to,
		    u64 time, GError **error)
{
	struct moment now = moment_of(from, time), wanted = moment_of(to, time);
	g_autofree struct port_change *ports = g_new(struct port_change, from->n_ports);
	g_autofree struct node_change *nodes = g_new(struct node_change, from->n_nodes);
	g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *tclass = g_strdup_printf("%u", from->tclass);
	const struct change change = { time, from->n_ports, from->n_nodes, ports, nodes };

	for (u32 i = 0; i < from->n_ports; i++)
		ports[i] = port_difference(i, now.ports[i], wanted.ports[i]);
	for (u32 i = 0; i < from->n_nodes; i++) {
		struct nic_settings *writes =
			nic_difference(now.nodes[i].nic, wanted.nodes[i].nic,
				       fabric->nodes[i].class_forced ? tclass : NULL);

		g_ptr_array_add(owned, writes);
		nodes[i] = (struct node_change){ i, now.nodes[i], wanted.nodes[i] };
		nodes[i].after.nic = writes;
	}
	moment_clear(&now);
	moment_clear(&wanted);
	return fabric_apply(fabric, &change, error);
}
