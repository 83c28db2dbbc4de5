// SPDX-License-Identifier: GPL-2.0
/* The graph of buffer dependencies. PFC can deadlock only where it has a cycle. */

#include <string.h>

#include "dependencies.h"

static u32 degree(const struct paths *paths, u32 sw)
{
	return paths->first_arc[sw + 1] - paths->first_arc[sw];
}

static u32 words(const struct paths *paths, u32 sw)
{
	return (degree(paths, sw) + 63) / 64;
}

/* In the rows that follow the arcs' own, each switch's arcs towards the target in hand. */
static u64 *onward(const struct dependencies *d, u32 sw)
{
	return d->bits + d->row[d->paths->n_arcs + sw];
}

struct dependencies *dependencies_new(struct paths *paths, const bool *is_source,
				      const bool *pausable)
{
	struct dependencies *d = g_new0(struct dependencies, 1);
	u32 n_switches = paths->scenario->n_switches, n_rows = paths->n_arcs + n_switches;

	d->paths = paths;
	d->is_source = is_source;
	d->pausable = pausable;
	d->row = g_new0(size_t, n_rows + 1);
	for (u32 i = 0; i < n_rows; i++)
		d->row[i + 1] = d->row[i] + words(paths, i < paths->n_arcs ? paths->arcs[i].to :
									      i - paths->n_arcs);
	d->bits = g_new0(u64, d->row[n_rows] + 1);
	d->queue = g_new(u32, n_switches);
	d->used = g_new(u32, paths->n_arcs);
	d->reached = g_new(bool, n_switches);
	return d;
}

void dependencies_free(struct dependencies *d)
{
	g_free(d->row);
	g_free(d->bits);
	g_free(d->queue);
	g_free(d->used);
	g_free(d->reached);
	g_free(d);
}

void dependencies_clear(struct dependencies *d)
{
	memset(d->bits, 0, d->row[d->paths->n_arcs] * sizeof(u64));
}

/* Follows packets from the sources. Returns how many pausable arcs they use. */
static u32 follow(struct dependencies *d)
{
	const struct paths *paths = d->paths;
	u32 n = 0, n_used = 0;

	for (u32 sw = 0; sw < paths->scenario->n_switches; sw++) {
		d->reached[sw] = d->is_source[sw];
		if (d->is_source[sw])
			d->queue[n++] = sw;
	}
	for (u32 head = 0; head < n; head++) {
		u32 sw = d->queue[head];

		memset(onward(d, sw), 0, words(paths, sw) * sizeof(u64));
		for_each_arc(arc, paths, sw) {
			u32 index = arc - paths->arcs, bit = index - paths->first_arc[sw];

			if (!paths_uses(paths, arc))
				continue;
			if (!d->reached[arc->to])
				d->queue[n++] = arc->to;
			d->reached[arc->to] = true;
			if (!d->pausable[index])
				continue;
			onward(d, sw)[bit / 64] |= BIT(bit % 64);
			d->used[n_used++] = index;
		}
	}
	return n_used;
}

bool dependencies_add(struct dependencies *d, u32 target)
{
	u64 new = 0;
	u32 n_used;

	paths_search(d->paths, target);
	n_used = follow(d);
	d->work += d->paths->n_arcs;
	for (u32 i = 0; i < n_used; i++) {
		u32 next = d->paths->arcs[d->used[i]].to;
		u64 *row = d->bits + d->row[d->used[i]];

		for (u32 w = 0; w < words(d->paths, next); w++) {
			new |= onward(d, next)[w] & ~row[w];
			row[w] |= onward(d, next)[w];
		}
	}
	return new;
}

/* The next arc that @arc waits on, from *@cursor on, or NO_INDEX. */
static u32 next_awaited(const struct dependencies *d, u32 arc, u32 *cursor)
{
	u32 sw = d->paths->arcs[arc].to;

	while (*cursor < degree(d->paths, sw)) {
		u32 bit = (*cursor)++;

		if (d->bits[d->row[arc] + bit / 64] & BIT(bit % 64))
			return d->paths->first_arc[sw] + bit;
	}
	return NO_INDEX;
}

static GArray *ports_from(const struct dependencies *d, const u32 *stack, u32 depth, u32 first)
{
	GArray *ports = g_array_new(FALSE, FALSE, sizeof(u32));

	for (u32 i = 0; i < depth; i++)
		if (ports->len || stack[i] == first)
			g_array_append_val(ports, d->paths->arcs[stack[i]].port);
	return ports;
}

GArray *dependencies_find_cycle(const struct dependencies *d)
{
	enum { UNSEEN, OPEN, DONE };
	u32 n = d->paths->n_arcs;
	g_autofree u32 *stack = g_new(u32, n), *cursor = g_new0(u32, n);
	g_autofree u8 *state = g_new0(u8, n);

	for (u32 root = 0; root < n; root++) {
		u32 depth = state[root] == UNSEEN;

		stack[0] = root;
		while (depth) {
			u32 arc = stack[depth - 1], next = next_awaited(d, arc, &cursor[arc]);

			state[arc] = next == NO_INDEX ? DONE : OPEN;
			if (next == NO_INDEX)
				depth--;
			else if (state[next] == OPEN)
				return ports_from(d, stack, depth, next);
			else if (state[next] == UNSEEN)
				stack[depth++] = next;
		}
	}
	return NULL;
}
