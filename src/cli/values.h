/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of options. Each returns NULL, or what the value should have been. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "sdk/base.h"

/* A decimal number of at least "least", times "unit". */
const char *parse_amount(const char *text, double least, uint64_t unit, uint64_t *amount);
const char *parse_count(const char *text, uint64_t *count);
/* "A:B" in seconds, where either may be left out. */
const char *parse_range(const char *text, uint64_t *from, uint64_t *to);
const char *parse_types(const char *text, unsigned int *types);
/* Checks those that powerprof knows. Any other is for a plugin. */
const char *parse_knob(const char *text);
const char *parse_delimiter(const char *text, char *delimiter);

#endif
