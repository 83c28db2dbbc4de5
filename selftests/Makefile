# SPDX-License-Identifier: GPL-2.0
#
# For kselftest: copy this directory to tools/testing/selftests/net/lossless in a kernel tree.

CFLAGS += -Wall -O2 -D_GNU_SOURCE $(KHDR_INCLUDES)

TEST_PROGS := $(wildcard *.sh)
TEST_GEN_FILES := lossless_traffic
TEST_FILES := lib

include ../../lib.mk

$(OUTPUT)/lossless_traffic: $(wildcard traffic/*.[ch])
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)
