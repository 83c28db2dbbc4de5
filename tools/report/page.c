// SPDX-License-Identifier: GPL-2.0
/* Graphviz and gnuplot run as programs: linked in, they would slow every start of rocelab. */

#include <sys/mman.h>
#include <unistd.h>

#include "fabric/netlink.h"
#include "page.h"
#include "run/child.h"

static const char style[] =
	"body{font:15px/1.45 system-ui,sans-serif;color:#1b1f24;max-width:1100px;"
	"margin:2em auto;padding:0 1em;overflow-wrap:anywhere}"
	"h1{margin-bottom:0}h2{margin-top:1.6em;border-bottom:1px solid #d0d7de}"
	"table{border-collapse:collapse;margin:.6em 0;font-variant-numeric:tabular-nums}"
	"th,td{padding:.2em .8em;text-align:right;border-bottom:1px solid #e4e8ec;"
	"vertical-align:top}"
	"th:first-child,td:first-child,.left{text-align:left}"
	"pre{background:#f4f6f8;padding:.6em;white-space:pre-wrap;margin:.4em 0}"
	".good{color:#116329}.bad{color:#b3141f;font-weight:600}.aside{color:#57606a}"
	".tiles{display:flex;flex-wrap:wrap;gap:.6em}"
	".tiles div{flex:auto;background:#f4f6f8;padding:.5em .7em;border-radius:6px}"
	".tiles b{display:block;font-size:1.3em}"
	".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(480px,100%),1fr));"
	"gap:1.4em}"
	"figure{margin:0}figcaption{font-weight:600}svg{max-width:100%;height:auto}"
	"#fabric figure{text-align:center}"
	".key{font-size:.85em;margin:0}.key span{display:inline-block;margin-right:1.2em}"
	".key i{display:inline-block;width:1.2em;height:.4em;margin-right:.4em;"
	"vertical-align:middle}";

void html(GString *page, const char *format, ...)
{
	g_autofree char *markup = NULL;
	va_list args;

	va_start(args, format);
	markup = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append(page, markup);
}

void page_begin(GString *page, const char *title)
{
	html(page, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
	     "<meta http-equiv=Content-Security-Policy "
	     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	     "<meta name=viewport content=\"width=device-width\">\n"
	     "<title>%s - rocelab</title>\n", title);
	g_string_append_printf(page, "<style>%s</style>\n", style);
}

static void read_from(void *script)
{
	end_with_parent(NULL);
	dup2(*(int *)script, STDIN_FILENO);
}

static char *run(const char *const *command, const GString *script, GError **error)
{
	int input = memfd_create("script", MFD_CLOEXEC), status;
	g_autofree char *out = NULL, *err = NULL;

	if (input < 0 || pwrite(input, script->str, script->len, 0) != (ssize_t)script->len)
		system_fail(error, "cannot prepare its input");
	else if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, read_from, &input,
			      &out, &err, &status, error) &&
		 !g_spawn_check_wait_status(status, error))
		g_prefix_error(error, "%s: ", g_strstrip(err));
	if (input >= 0)
		close(input);
	return *error ? NULL : g_steal_pointer(&out);
}

char **draw_with(const char *const *command, const GString *script, GString *page)
{
	g_autoptr(GStrvBuilder) pictures = g_strv_builder_new();
	g_autoptr(GError) error = NULL;
	g_autofree char *out = run(command, script, &error);
	const char *start, *end = out;

	if (!out) {
		fprintf(stderr, "rocelab: note: the report lacks what %s would draw: %s\n",
			command[0], error->message);
		html(page, "<p class=bad>%s could not draw this: %s</p>\n", command[0],
		     error->message);
		return NULL;
	}
	for (;;) {
		g_autofree char *picture = NULL;

		start = strstr(end, "<svg");
		end = start ? strstr(start, "</svg>") : NULL;
		if (!end)
			return g_strv_builder_end(pictures);
		picture = g_strndup(start, end + strlen("</svg>") - start);
		g_strv_builder_add(pictures, picture);
	}
}
