# SPDX-License-Identifier: GPL-2.0
#
# make fuzz                           each user-space parser for two minutes, under ASan and UBSan
# make fuzz FUZZERS=tc SECONDS=600    one of them, for longer

FUZZERS ?= files tc
FUZZ_CFLAGS := -O1 -g -w -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
clang_runtime = $(shell clang -print-file-name=libclang_rt.$1)

.PHONY: fuzz
fuzz: $(BUILD)/packages.stamp
	$(Q)scripts/install-packages.sh clang libclang-rt-dev libstdc++-12-dev llvm python3
	+$(Q)$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(BUILD)/fuzz/files $(BUILD)/fuzz/q_fuzz.so
	$(Q)PYTHONPATH=tests /usr/bin/python3 -B tests/fuzz/run.py $(BUILD)/fuzz \
		$(or $(SECONDS),120) $(FUZZERS)

$(BUILD)/files: $(BUILD)/obj/tests/fuzz/files.o $(BUILD)/tests/units.a
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIB_LDLIBS)

# Without -Bsymbolic, the coverage would go to ASan's empty hooks.
$(BUILD)/q_fuzz.so: tests/fuzz/tc.c $(wildcard iproute2-patches/*.[ch] iproute2-patches/include/*)
	$(call say,CC,$@)
	$(Q)$(CC) $(USER_CFLAGS) $(TC_CFLAGS) -Iiproute2-patches -fPIC -shared -shared-libasan \
		-Wl,-Bsymbolic -o $@ $(filter %.c,$^) \
		$(call clang_runtime,fuzzer_no_main-x86_64.a) -lstdc++ -lm

$(BUILD)/lint/tests/fuzz/tc.c.tidy: LINT_CFLAGS = $(TC_CFLAGS) -Iiproute2-patches
-include $(BUILD)/obj/tests/fuzz/files.d
