// SPDX-License-Identifier: GPL-2.0-only
/* A boot's recording on its way from memory to disk. */
#include "boot/delivery.h"
#include "boot/files.h"
#include "record/format.h"
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define MEGABYTE (1L << 20)

static char *memory, *disk;
static struct delivery delivery;
static int staged, recording;
static char block[MEGABYTE];

static int make_folders(__attribute__((unused)) void **state)
{
	set_text(&memory, "/dev/shm/powerprof-XXXXXX");
	set_text(&disk, "/var/tmp/powerprof-XXXXXX");
	assert_true(mkdtemp(memory) && mkdtemp(disk) && !chdir(disk));
	staged = open(memory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	recording = openat(staged, RECORDING_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	delivery = (struct delivery){ .owner = { getuid(), getgid() } };
	assert_null(delivery_reserve(&delivery, "r", ""));
	return 0;
}

static int remove_folders(__attribute__((unused)) void **state)
{
	close(recording);
	close(staged);
	free(delivery.path);
	return folder_remove(memory) + folder_remove(disk);
}

static void record(int number)
{
	memset(block, number, sizeof(block));
	assert_int_equal(write(recording, block, sizeof(block)), sizeof(block));
}

TEST(a_long_recording_leaves_memory_and_arrives_whole)
{
	AUTO_CLOSE int copy = -1;
	struct stat status;

	assert_false(rename("r", "not mounted"));
	for (int i = 1; i <= 20; i++) {
		record(i);
		assert_false(i == 7 && rename("not mounted", "r"));
		assert_int_equal(delivery_update(&delivery, staged), i < 7 ? ENOENT : 0);
		assert_false(fstat(recording, &status));
		assert_in_range(status.st_blocks * 512 / MEGABYTE, i < 7 ? i : 0, i < 7 ? 8 : 4);
	}
	assert_int_equal(delivery_finish(&delivery, staged), 0);
	copy = open("r/" RECORDING_NAME, O_RDONLY | O_CLOEXEC);
	for (int i = 1; i <= 20; i++) {
		assert_int_equal(read(copy, block, sizeof(block)), sizeof(block));
		assert_true(block[0] == i && block[sizeof(block) - 1] == i);
	}
	assert_int_equal(read(copy, block, 1), 0);
}

TEST(a_recording_that_is_there_is_not_overwritten)
{
	record(1);
	assert_false(mknod("r/" RECORDING_NAME, S_IFREG | 0600, 0));
	assert_int_equal(delivery_finish(&delivery, staged), EEXIST);
}

TEST(nothing_is_written_through_a_link_planted_at_any_time)
{
	struct stat status;

	record(1);
	assert_false(mknod("victim", S_IFREG | 0600, 0) || truncate("victim", MEGABYTE));
	assert_false(symlink("../victim", "r/" RECORDING_NAME));
	assert_int_equal(delivery_update(&delivery, staged), EEXIST);
	assert_false(unlink("r/" RECORDING_NAME) || delivery_update(&delivery, staged));

	record(2);
	assert_false(rename("r/" RECORDING_NAME, "aside"));
	assert_false(symlink("../victim", "r/" RECORDING_NAME));
	assert_int_equal(delivery_update(&delivery, staged), ELOOP);
	assert_false(unlink("r/" RECORDING_NAME) || link("victim", "r/" RECORDING_NAME));
	assert_int_equal(delivery_update(&delivery, staged), ESTALE);
	assert_false(stat("victim", &status));
	assert_int_equal(status.st_size, MEGABYTE);
}

#define IN_NEW_FOLDERS(test) cmocka_unit_test_setup_teardown(test, make_folders, remove_folders)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_NEW_FOLDERS(a_long_recording_leaves_memory_and_arrives_whole),
		IN_NEW_FOLDERS(a_recording_that_is_there_is_not_overwritten),
		IN_NEW_FOLDERS(nothing_is_written_through_a_link_planted_at_any_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
