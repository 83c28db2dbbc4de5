# SPDX-License-Identifier: GPL-2.0
#
# make test                      everything
# make test TESTS='pfc ets.sh'   the tests whose names hold one of these words
# make test ENGINE=vm            selftests in this engine, whatever they declare
# make test-debug                the selftests on kernels with KASAN, UBSAN, lockdep and kmemleak
# make test-teardown             1,000 seeded rounds of teardown

TEST_PACKAGES += python3 libcmocka-dev

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
UNIT_OBJECTS := $(UNIT_TESTS:$(BUILD)/tests/%=$(BUILD)/obj/tests/unit/%.o)
ALL_TESTS := $(UNIT_TESTS) $(wildcard tests/*.sh tests/*.py selftests/*.sh)

# A unit test takes what it calls from rocelab's sources and from UNIT_SOURCES.
.SECONDEXPANSION:
$(BUILD)/tests/units.a: $$(filter-out %/cli/main.o,$$(ROCELAB_OBJECTS)) \
			$$(patsubst %.c,$(BUILD)/obj/%.o,$$(UNIT_SOURCES))
	$(Q)mkdir -p $(@D) && rm -f $@ && $(AR) rcsT $@ $^

$(UNIT_OBJECTS): | $(BUILD)/test-packages.stamp
$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/tests/units.a
	$(call say,LD,$@)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ $(LIB_LDLIBS) -lcmocka

-include $(UNIT_OBJECTS:.o=.d)

.PHONY: test-build
test-build: all $(BUILD)/test-packages.stamp $(UNIT_TESTS) $$(TEST_TARGETS)

RUNNER = /usr/bin/python3 -B tests/runner $(addprefix --only ,$(TESTS)) $(if $(V),--verbose)

test: test-build
	$(Q)$(RUNNER) --build $(BUILD) $(addprefix --engine ,$(ENGINE)) \
		$(addprefix --slower ,$(SLOWER)) $(ALL_TESTS)

.PHONY: test-debug test-teardown
test-debug: test-build
	+$(Q)for engine in $(or $(ENGINE),sim vm); do $(MAKE) debug-$$engine || exit; done
	$(Q)PATH=$(abspath $(BUILD))/selftests:$$PATH $(RUNNER) --build $(DEBUG_BUILD) --debug \
		$(addprefix --engine ,$(ENGINE)) --slower $(or $(SLOWER),10) $(wildcard selftests/*.sh)

test-teardown: test-build
	$(Q)ROUNDS=$(or $(ROUNDS),1000) $(RUNNER) --build $(BUILD) --engine $(or $(ENGINE),sim) \
		--timeout 86400 selftests/teardown_rounds.sh

include tests/lint/lint.mk
include tests/fuzz/build.mk
include tests/programs/build.mk
