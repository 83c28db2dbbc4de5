# SPDX-License-Identifier: GPL-2.0
#
# make test-programs                  other people's programs, and rxe beside the stock one
# make test-programs TESTS=_sim       the tests whose names hold one of these words

PROGRAM_PACKAGES := ucx-utils libfabric-bin openmpi-bin python3-mpi4py
# These would start services, so they are only unpacked. What they link with is installed.
PROGRAMS_UNPACKED := fio nvme-cli python3-pyverbs
PROGRAM_PACKAGES += libaio1 libgfapi0 libnbd0 libnuma1 libpmem1 libpmemblk1 librados2 librbd1 \
		    libpython3.11 libnvme1 libjson-c5

$(BUILD)/programs/packages.stamp: tests/programs/build.mk | $(BUILD)/test-packages.stamp
	$(Q)scripts/install-packages.sh $(PROGRAM_PACKAGES)
	$(Q)mkdir -p $(@D) && touch $@

.PHONY: test-programs
test-programs: all $(BUILD)/programs/packages.stamp \
	       $(PROGRAMS_UNPACKED:%=$(BUILD)/unpacked/%.stamp)
	$(Q)PYTHONPATH=tests $(RUNNER) --build $(BUILD) \
		$(addprefix tests/programs/,recipes.py rdma_core.py stock_peer.sh)
