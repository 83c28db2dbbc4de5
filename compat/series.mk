# SPDX-License-Identifier: GPL-2.0
#
# The kernels that the modules build for. Both make and kbuild read this, with KERNEL_SERIES set.

SUPPORTED_SERIES := 6.12 7.3

ifeq ($(filter $(KERNEL_SERIES),$(SUPPORTED_SERIES)),)
$(error Linux $(KERNEL_SERIES) is not supported: sch_lossless and rdma_rxe build for these series \
	only: $(SUPPORTED_SERIES). See "Supported kernels" in Documentation/engines.md)
endif
