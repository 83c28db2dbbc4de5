// SPDX-License-Identifier: GPL-2.0

#include <stdio.h>

#include "progress.h"

#define ERASE_LINE "\r\033[K"

static bool showing;
static const char *shown_stage;
static u64 shown_percent;

void progress_enable(bool enabled)
{
	showing = enabled;
}

/* Paced by the percentage, because a guest in virtual time cannot know how long it is taking. */
void progress_show(const char *stage, u64 done, u64 total)
{
	u64 percent;

	if (!showing || !total)
		return;
	percent = mul_u64_u64_div_u64(done, 100, total);
	if (stage == shown_stage && percent == shown_percent)
		return;
	shown_stage = stage;
	shown_percent = percent;
	fprintf(stderr, ERASE_LINE "%s: %llu%%", stage, percent);
}

void progress_erase(void)
{
	if (shown_stage)
		fputs(ERASE_LINE, stderr);
	shown_stage = NULL;
}
