# SPDX-License-Identifier: GPL-2.0-only
# "make fuzzers" needs the compiler and flags that tests/fuzz/sanitized.py configures.

FUZZERS = tests/fuzz/chunk tests/fuzz/control tests/fuzz/import tests/fuzz/options \
	tests/fuzz/recording tests/fuzz/remote
EXTRA_PROGRAMS = $(FUZZERS)
CLEANFILES += $(FUZZERS)
EXTRA_DIST += tests/results tests/fuzz/inputs tests/fuzz/leaks.txt \
	$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/fuzz/*.py))

HARNESS = tests/fuzz/harness.c tests/fuzz/harness.h tests/fuzz/spares.c
# The whole program, but for the main() that the harness has under another name.
FUZZED = $(filter-out src/cli/main.o,$(powerprof_OBJECTS))
FUZZ_LIBS = $(FUZZED) $(powerprof_LDADD)
WITH_LIBFUZZER = $(AM_LDFLAGS) -fsanitize=fuzzer

tests_fuzz_chunk_SOURCES = tests/fuzz/chunk.c $(HARNESS)
tests_fuzz_chunk_LDADD = $(FUZZ_LIBS)
tests_fuzz_chunk_LDFLAGS = $(WITH_LIBFUZZER)
tests_fuzz_control_SOURCES = tests/fuzz/control.c $(HARNESS)
tests_fuzz_control_LDADD = $(FUZZ_LIBS)
tests_fuzz_control_LDFLAGS = $(WITH_LIBFUZZER)
tests_fuzz_import_SOURCES = tests/fuzz/import.c $(HARNESS)
tests_fuzz_import_LDADD = $(FUZZ_LIBS)
tests_fuzz_import_LDFLAGS = $(WITH_LIBFUZZER)
tests_fuzz_options_SOURCES = tests/fuzz/options.c $(HARNESS)
tests_fuzz_options_LDADD = $(FUZZ_LIBS)
tests_fuzz_options_LDFLAGS = $(WITH_LIBFUZZER)
tests_fuzz_recording_SOURCES = tests/fuzz/recording.c $(HARNESS)
tests_fuzz_recording_LDADD = $(FUZZ_LIBS)
tests_fuzz_recording_LDFLAGS = $(WITH_LIBFUZZER)
tests_fuzz_remote_SOURCES = tests/fuzz/remote.c $(HARNESS)
tests_fuzz_remote_LDADD = $(FUZZ_LIBS)
tests_fuzz_remote_LDFLAGS = $(WITH_LIBFUZZER)

fuzzers: $(FUZZERS)

.PHONY: fuzzers
