# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# In a vm guest, replace our rxe with the module that Debian ships. Its ICRC needs a crc32 provider.
load_stock_rxe()
{
	modprobe -qa crc32-pclmul crc32_generic ip6_udp_tunnel udp_tunnel
	rmmod rdma_rxe
	insmod "/lib/modules/$(uname -r)"/kernel/drivers/infiniband/sw/rxe/rdma_rxe.ko*
}
