/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzz targets share. They run in a scratch folder of their own. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "sdk/base.h"

#define RESULT "result"

/* Unlike assert(), it is there in every build. */
#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
void broken(const char *condition, const char *file, int line) __attribute__((noreturn));

/* libFuzzer's. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

void keep_large_blocks(void);
void put_file(const char *path, const void *data, size_t size);

/* Between these, the standard streams are kept. They must get nothing that drives a terminal. */
void capture_begin(void);
void capture_end(void);
/* Runs powerprof with these space-separated arguments, in this process. Returns its status. */
int run_powerprof(const char *format, ...) PRINTF_LIKE(1);
/* Runs one of the reports or exports on RESULT; any number chooses one, and its options. */
void read_result(uint32_t choice);

#endif
