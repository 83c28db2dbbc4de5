# SPDX-License-Identifier: GPL-2.0
#
# For kselftest: copy this directory to tools/testing/selftests/net/lossless in a kernel tree.

CFLAGS += -Wall -O2 $(KHDR_INCLUDES)

TEST_PROGS := $(wildcard *.sh)
# The directory rxe_flows has that program's name, so the helpers are built apart.
TEST_GEN_FILES := bin
TEST_FILES := lib

include ../../lib.mk

$(OUTPUT)/bin: $(wildcard traffic/*.[ch] rxe_flows/*.[ch]) rxe_mixed.c rxe_states.c
	mkdir -p $@ && touch $@
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@/lossless_traffic $(filter traffic/%.c,$^)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@/rxe_flows $(filter rxe_flows/%.c,$^) -libverbs
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@/rxe_mixed rxe_mixed.c rxe_flows/connect.c -libverbs
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@/rxe_states rxe_states.c rxe_flows/connect.c -libverbs
