# SPDX-License-Identifier: GPL-2.0
#
# make lint                        every linter, on what changed since it last passed
# make lint FILES='net tests/x.sh' only these files and directories

TEST_PACKAGES += perl pyflakes3

LINT := $(BUILD)/lint
LINTERS := checkpatch sparse tidy shellcheck pyflakes

LINTED := $(patsubst ./%,%,$(shell find $(or $(FILES),.) \( -name .git -o -name build \) -prune \
	    -o -type f \( -name '*.[ch]' -o -name '*.sh' -o -name '*.py' -o -name '*.patch' \
	    -o -path '*.ci/run' \) -print))
KERNEL_FILES := $(filter $(MODULE_SOURCES),$(LINTED))
KERNEL_C := $(filter %.c,$(KERNEL_FILES))
USER_C := $(filter-out $(KERNEL_C),$(filter %.c,$(LINTED)))
SHELL_FILES := $(filter %.sh .ci/run,$(LINTED))

comma := ,
stamps = $(patsubst %,$(LINT)/%.$1,$2)
passed = $(Q)mkdir -p $(@D) && touch $@

.PHONY: $(LINTERS:%=lint-%)
lint: $(LINTERS:%=lint-%)
lint-checkpatch: $(call stamps,checkpatch,$(filter %.c %.h %.patch,$(LINTED)))
lint-sparse: $(call stamps,sparse,$(KERNEL_C))
lint-tidy: $(call stamps,tidy,$(USER_C)) $(call stamps,kernel-tidy,$(KERNEL_C))
lint-shellcheck: $(call stamps,shellcheck,$(SHELL_FILES))
lint-pyflakes: $(call stamps,pyflakes,$(filter %.py,$(LINTED)))

# These ask for functions and macros that only the kernel has, or guard its log messages.
NOT_FOR_PROGRAMS := PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_FALLTHROUGH,SSCANF_TO_KSTRTO
NOT_FOR_PROGRAMS := $(NOT_FOR_PROGRAMS),EMBEDDED_FUNCTION_NAME
NOT_FOR_PROGRAMS := $(NOT_FOR_PROGRAMS),STRCPY,STRNCPY,STRLCPY,CONST_STRUCT,SPLIT_STRING,ARRAY_SIZE
# These misread initialiser macros, linker symbols and __int128.
NOT_FOR_PROGRAMS := $(NOT_FOR_PROGRAMS),COMPLEX_MACRO,AVOID_EXTERNS,UNSPECIFIED_INT
CHECKPATCH = --file --typedefsfile tests/lint/typedefs --ignore $(NOT_FOR_PROGRAMS)
# "Qdisc" is the kernel's own spelling, and BIT() is not for user space's headers.
$(call stamps,checkpatch,$(KERNEL_FILES)): CHECKPATCH = --file --strict \
	--ignore CAMELCASE$(if $(findstring /uapi/,$<),$(comma)BIT_MACRO)
# These misread a macro that lists things for other macros to expand.
$(call stamps,checkpatch,rxe-dcqcn/rxe_cc_ops.h rxe-dcqcn/rxe_cc_config.c): CHECKPATCH = --file \
	--strict --ignore COMPLEX_MACRO,MACRO_ARG_REUSE,TRAILING_SEMICOLON
# Telling kernels apart is this file's job.
$(call stamps,checkpatch,compat/compat.h): CHECKPATCH = --file --strict \
	--ignore LINUX_VERSION_CODE,CONSTANT_COMPARISON
# Only a person can sign a patch off. It goes in on stdin: checkpatch reads one that git tracks
# as source.
$(LINT)/%.patch.checkpatch: CHECKPATCH = --strict --no-signoff --ignore FILE_PATH_CHANGES

$(LINT)/%.checkpatch: % tests/lint/typedefs | $(DEBIAN_KERNEL)/release $(BUILD)/test-packages.stamp
	$(Q)$(DEBIAN_KERNEL)/source/scripts/checkpatch.pl --no-tree --quiet --terse --no-summary \
		--show-types $(CHECKPATCH) $(if $(filter %.patch,$<),- <)$<
	$(passed)

# The analyzer does not run cleanup attributes, and would call each g_autofree a leak. It knows
# GLib's allocators by name, so it follows only malloc() once they have others.
GLIB_ALLOCATORS := g_malloc g_malloc0 g_malloc_n g_malloc0_n
TIDY_CFLAGS := $(foreach name,$(GLIB_ALLOCATORS),-D$(name)=untracked_$(name))

# A directory whose programs need more flags sets LINT_CFLAGS for $(BUILD)/lint/DIR/%.
$(LINT)/%.tidy: % .clang-tidy | $(BUILD)/test-packages.stamp
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(USER_CFLAGS) $(LIB_CFLAGS) $(LINT_CFLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(Q)clang-tidy --quiet $< -- $(USER_CFLAGS) $(LIB_CFLAGS) $(LINT_CFLAGS) \
		$(TIDY_CFLAGS) -w -fno-caret-diagnostics
	$(passed)

-include $(wildcard $(call stamps,tidy.d,$(USER_C)))

KERNEL_LINT_NEEDS := $(filter %.h,$(MODULE_SOURCES)) tests/lint/kernel.sh | \
		     $(BUILD)/modules/vm/stamp $(BUILD)/test-packages.stamp

$(LINT)/%.sparse: % $(KERNEL_LINT_NEEDS)
	$(Q)tests/lint/kernel.sh sparse $(DEBIAN_KERNEL)/headers $(BUILD)/modules/vm/$<
	$(passed)

$(LINT)/%.kernel-tidy: % .clang-tidy $(KERNEL_LINT_NEEDS)
	$(Q)tests/lint/kernel.sh tidy $(DEBIAN_KERNEL)/headers $(BUILD)/modules/vm/$<
	$(passed)

$(LINT)/%.shellcheck: % .shellcheckrc $(wildcard selftests/lib/*.sh) | $(BUILD)/test-packages.stamp
	$(Q)shellcheck --format=gcc $<
	$(passed)

$(LINT)/%.pyflakes: % | $(BUILD)/test-packages.stamp
	$(Q)pyflakes3 $<
	$(passed)
