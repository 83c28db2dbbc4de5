// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <err.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "traffic.h"

static const char usage[] =
	"Usage: lossless_traffic [prefix=TEXT] [linger=TIME] KIND KEY=VALUE... [KIND ...]\n"
	"\n"
	"Runs traffic between network namespaces, and prints NAME.KEY VALUE lines in\n"
	"nanoseconds and bits a second. It never spins, so it works in virtual time.\n"
	"SIGTERM ends the sending. It exits once all has arrived, or nothing has for\n"
	"linger (2s). Each namespace's name starts with prefix.\n"
	"\n"
	"udp      from= to= address= [tos=106] [priority=] [size=1514] [rate=] [segments=]\n"
	"         Numbered datagrams. size is the frame without FCS; rate counts FCS, preamble\n"
	"         and gap, and without it the socket is kept full. segments sends by GSO.\n"
	"         [slot=TIME] also counts the arrivals in each stretch of that length.\n"
	"tcp      from= to= address= [tos=106]\n"
	"frame    from= device= hex= [queued=1]: past the device's qdisc, unless queued\n"
	"capture  to= device= type=ETHERTYPE [file=PCAP] [count=]: frames that arrive\n"
	"\n"
	"All take name=. Senders take start=TIME, time=TIME (60s), count=, every=TIME and\n"
	"burst=. Units: s, ms, us, kbit, mbit, gbit.\n";

struct options options = { .prefix = "", .linger = 2 * NSEC_PER_SEC };

static const struct kind *const kinds[] = {
	&udp_kind, &tcp_kind, &frame_kind, &capture_kind, NULL
};

#define TEXT(member)	{ #member, offsetof(struct actor, member), true }
#define NUMBER(member)	{ #member, offsetof(struct actor, member), false }

static const struct key {
	const char *name;
	size_t offset;
	bool is_text;
} keys[] = {
	TEXT(name), TEXT(from), TEXT(to), TEXT(address), TEXT(device), TEXT(hex), TEXT(file),
	NUMBER(start), NUMBER(time), NUMBER(count), NUMBER(every), NUMBER(burst), NUMBER(rate),
	NUMBER(size), NUMBER(tos), NUMBER(priority), NUMBER(segments), NUMBER(slot), NUMBER(type),
	NUMBER(queued), {}
};

static const struct unit {
	const char *name;
	double scale;
} units[] = {
	{ "", 1 }, { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 },
	{ "kbit", 1e3 }, { "mbit", 1e6 }, { "gbit", 1e9 }, {}
};

static int64_t parse_number(const char *key, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	for (const struct unit *unit = units; unit->name; unit++)
		if (end != text && !strcmp(end, unit->name) && value >= 0 &&
		    value * unit->scale < 1e18)
			return value * unit->scale;
	errx(2, "%s: '%s' is not a number with a known unit", key, text);
}

static void add_actor(const char *word)
{
	for (const struct kind *const *kind = kinds; *kind; kind++) {
		if (strcmp(word, (*kind)->name))
			continue;
		options.actors[options.actor_count++] = (struct actor){
			.kind = *kind, .name = word, .time = 60 * NSEC_PER_SEC, .count = NEVER,
			.burst = 1, .size = 1514, .tos = 106, .segments = 1, .tx = -1, .rx = -1,
		};
		return;
	}
	errx(2, "no kind of traffic is called '%s'\n%s", word, usage);
}

static void set_actor_key(struct actor *actor, const char *name, const char *value)
{
	for (const struct key *key = keys; key->name; key++) {
		void *member = (char *)actor + key->offset;

		if (strcmp(name, key->name))
			continue;
		if (key->is_text)
			*(const char **)member = value;
		else
			*(int64_t *)member = parse_number(name, value);
		return;
	}
	errx(2, "unknown key '%s'", name);
}

void parse_options(int argc, char **argv)
{
	options.actors = allocate(argc * sizeof(*options.actors));
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *name = strsep(&value, "=");

		if (!value)
			add_actor(name);
		else if (!strcmp(name, "prefix"))
			options.prefix = value;
		else if (!strcmp(name, "linger"))
			options.linger = parse_number(name, value);
		else if (options.actor_count)
			set_actor_key(&options.actors[options.actor_count - 1], name, value);
		else
			errx(2, "'%s' must follow a kind of traffic", name);
	}
	if (!options.actor_count)
		errx(2, "nothing to do\n%s", usage);
}
