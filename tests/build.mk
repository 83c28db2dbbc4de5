# SPDX-License-Identifier: GPL-2.0
#
# make test                      everything
# make test TESTS='pfc ets.sh'   the tests whose names hold one of these words
# make test ENGINE=vm            selftests in this engine, whatever they declare
# make test-debug                the selftests on a sim kernel with KASAN and lockdep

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

test: test-build
	$(Q)/usr/bin/python3 -B tests/runner --build $(BUILD) $(addprefix --engine ,$(ENGINE)) \
		$(addprefix --only ,$(TESTS)) $(if $(V),--verbose) $(addprefix --slower ,$(SLOWER)) \
		$(ALL_TESTS)

.PHONY: test-debug
test-debug:
	+$(Q)$(call sim_variant,debug) test ENGINE=sim SLOWER=20 TESTS='$(or $(TESTS),selftests/)'

include tests/lint/lint.mk
