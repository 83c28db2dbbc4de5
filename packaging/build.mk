# SPDX-License-Identifier: GPL-2.0
#
# make install, make uninstall [PREFIX=/usr/local] [DESTDIR=] [PARTS='rocelab tc dkms']
# make deb             Debian packages, under build/
# make test-install    those packages in a guest, a fresh clone, and the patch for iproute2

VERSION := $(shell sed -n 's/.* ROCELAB_VERSION "\(.*\)"/\1/p' net/include/uapi/rocelab_version.h)
PREFIX ?= /usr/local
PARTS ?= rocelab tc dkms

PACKAGES += binutils
TEST_PACKAGES += groff-base

# The kernel series that the DKMS tree holds an rxe for. Any but ours must be fetched for that.
DKMS_SERIES ?= $(KERNEL_SERIES)
rxe_of = $(if $(filter $(KERNEL_SERIES),$1),$(RXE_PATCHED),$(BUILD)/linux-$1/rxe)
DKMS_RXE = $(foreach series,$(DKMS_SERIES),$(series)=$(call rxe_of,$(series)))

.PHONY: dkms-sources
dkms-sources: all
	+$(Q)$(foreach series,$(filter-out $(KERNEL_SERIES),$(DKMS_SERIES)), \
		$(call on_series,$(series)) $(call rxe_of,$(series))/stamp &&) true

$(BUILD)/rocelab.1: packaging/manual.sh packaging/rocelab.1.in $(BUILD)/rocelab
	$(call say,GEN,$@)
	$(Q)$^ >$@

TARGETS += $(BUILD)/rocelab.1

# Paths of the user's choosing travel in the environment, where they need no quoting.
export DESTDIR PREFIX TCDIR DKMSDIR
INSTALL_INPUTS = VERSION=$(VERSION) BUILD=$(BUILD) DEBIAN_KERNEL=$(DEBIAN_KERNEL) \
		 MODULE_SOURCES='$(MODULE_SOURCES)' DKMS_RXE='$(DKMS_RXE)'

.PHONY: install uninstall deb test-install
install: dkms-sources
uninstall install:
	$(Q)$(INSTALL_INPUTS) packaging/install.sh $@ $(PARTS)

deb: dkms-sources
	$(Q)scripts/install-packages.sh debhelper dh-dkms dpkg-dev
	$(call say,DEB,$(BUILD)/rocelab*_$(VERSION)_*.deb)
	$(Q)$(INSTALL_INPUTS) DKMS_SERIES='$(DKMS_SERIES)' packaging/make-deb.sh

test-install: deb $(BUILD)/test-packages.stamp
	$(Q)scripts/install-packages.sh git lintian lsb-release
	$(Q)KERNELS=$(abspath $(KERNELS)) $(RUNNER) --build $(BUILD) $(wildcard tests/install/*.sh)
