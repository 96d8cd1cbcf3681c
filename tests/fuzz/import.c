// SPDX-License-Identifier: GPL-2.0-only
/* An input is a file to import. It must give a sound result, or a message and nothing else. */
#include "analysis/fold.h"
#include "harness.h"
#include "sdk/hash.h"

#include <fcntl.h>
#include <sys/stat.h>

static void require_sound_result(void)
{
	struct fold fold;

	REQUIRE(!fold_result(&fold, &(struct fold_options){ .range_to = FOREVER }, RESULT));
	REQUIRE(!fold.catalog.damaged_places);
	fold_release(&fold);
}

/* The result that the scratch folder came with, as it was. */
static void restore_result(void)
{
	static uint8_t recording[65536];
	static ssize_t size;

	if (!size) {
		AUTO_CLOSE int fd = open(RESULT "/" RECORDING_NAME, O_RDONLY | O_CLOEXEC);

		size = read(fd, recording, sizeof(recording));
	}
	remove_tree(RESULT);
	mkdir(RESULT, 0700);
	put_file(RESULT "/" RECORDING_NAME, recording, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint32_t choice = hash_bytes(data, size);

	put_file("input", data, size);
	restore_result();
	if (!(size % 4)) {
		run_powerprof("-import input -r " RESULT " -time-offset 0.1");
	} else {
		remove_tree(RESULT);
		if (run_powerprof("-import input -r " RESULT)) {
			REQUIRE(access(RESULT, F_OK));
			return 0;
		}
	}
	require_sound_result();
	read_result(choice);
	return 0;
}
