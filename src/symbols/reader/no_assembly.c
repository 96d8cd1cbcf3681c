// SPDX-License-Identifier: GPL-2.0-only
/* In place of disassemble.c, after ./configure --disable-assembly. */
#include "reader.h"

size_t disassemble(__attribute__((unused)) const struct site *site,
		   __attribute__((unused)) const struct search *search,
		   struct instruction **instructions)
{
	*instructions = NULL;
	return 0;
}
