# SPDX-License-Identifier: GPL-2.0
#
# make bench                           every benchmark, three times
# make bench BENCHES=qdisc REPEATS=5   those whose names hold one of these words
# make bench SCALE=10                  at a tenth of the size, to see that they work

BENCH_SCRIPTS := $(wildcard $(patsubst %,bench/*%*.sh,$(BENCHES)) $(if $(BENCHES),,bench/*.sh))

UNTUNED_FILES = rocelab guest/agent guest/sim/stamp guest/sim/poll-hint.so tc/q_lossless.so \
		baseline/sim/rdma_rxe.ko

.PHONY: untuned
untuned: all
	+$(Q)$(call sim_variant,untuned) $(addprefix $(BUILD)/untuned/,$(UNTUNED_FILES))

BENCH_TARGETS += $(if $(filter %/fabric.sh,$(BENCH_SCRIPTS)),untuned)

# A benchmark adds what it needs built to BENCH_TARGETS.
.SECONDEXPANSION:
bench: all $(BUILD)/test-packages.stamp $$(BENCH_TARGETS)
	$(Q)ROCELAB=$(abspath $(BUILD))/rocelab bench/lib/run.sh $(sort $(BENCH_SCRIPTS))
