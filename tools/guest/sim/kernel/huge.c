// SPDX-License-Identifier: GPL-2.0
/*
 * Backing the guest's memory with the host's huge pages, as it comes into use.
 *
 * A large fabric touches each structure seldom, so with small pages most of its
 * accesses miss the TLB. The guest cannot tell the difference.
 */

#include <linux/bitops.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "sim.h"

#define HUGE_SIZE	SZ_2M
#define MAX_MEMORY	SZ_512G
/* Before a guest has grown this much, the pages would cost more than they save. */
#define SMALL_PAGES	(SZ_32M / PAGE_SIZE)

static void make_huge(const void *address)
{
	static DECLARE_BITMAP(tried, MAX_MEMORY / HUGE_SIZE);

	if (!test_and_set_bit(__pa(address) / HUGE_SIZE, tried))
		host_collapse(PTR_ALIGN_DOWN((void *)address, HUGE_SIZE), HUGE_SIZE);
}

void sim_page_allocated(struct page *page)
{
	static bool grown;

	grown = grown || totalram_pages() - global_zone_page_state(NR_FREE_PAGES) > SMALL_PAGES;
	if (!grown)
		return;
	make_huge(page_address(page));
	make_huge(page);
}
