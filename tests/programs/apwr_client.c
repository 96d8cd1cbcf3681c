// SPDX-License-Identifier: GPL-2.0-only
/*
 * A reader of /dev/apwr that needs only the C library, so that it builds for 32 bits and for
 * other machines. It prints lines of "name number".
 */
#include "sdk/apwr_abi.h"
#include "sdk/base.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)

static int fd;
static struct apwr_info info;
static char messages[MESSAGE_RING_BYTES] __attribute__((aligned(8)));

static char *start(void)
{
	char *map = mmap(NULL, info.map_bytes, READ_WRITE, MAP_SHARED, fd, 0);

	if (map == MAP_FAILED ||
	    ioctl(fd, APWR_START, &(struct apwr_start){ APWR_ABI, .registers = info.registers }))
		err(1, "start");
	return map;
}

static bool is_own_timer(const struct pp_event *event)
{
	struct apwr_symbol symbol = { .address = event->origin_id };

	return event->kind == PP_EVENT_SLEEP && event->tid == (__u32)getpid() &&
	       event->origin == PP_ORIGIN_TIMER && !ioctl(fd, APWR_NAME_SYMBOL, &symbol) &&
	       streq(symbol.name, "hrtimer_wakeup");
}

static void print_own_description(void)
{
	ssize_t length = read(fd, messages, sizeof(messages));

	for (const struct task_message *task = (const void *)messages;
	     (const char *)task < messages + length && task->cgroup != CGROUP_FOLLOWS; task++)
		if (task->pid == (__u32)getpid())
			printf("described_as_%s 1\n", task->name);
}

/* Sleeps 50 times, and counts the sleeps that the driver blames on that. */
static void count(void)
{
	const char *map = start();
	const struct shared_cpu *rings = (const void *)(map + info.rings_offset);
	const union apwr_cell *cells = (const void *)(map + info.cells_offset);
	int timers = 0, woken = 0;

	for (int i = 0; i < 50; i++)
		usleep(10000);
	for (__u32 cpu = 0; cpu < info.cpus; cpu++, cells += info.ring_cells) {
		for (__u32 i = 0; i < __atomic_load_n(&rings[cpu].head, __ATOMIC_ACQUIRE); i++) {
			const struct pp_event *event = &cells[i].event;

			timers += is_own_timer(event);
			woken += event->kind == PP_EVENT_RUN && event->tid == (__u32)getpid() &&
				 (event->flags & PP_SPAN_WOKEN);
		}
	}
	printf("bits %zu\nregisters %u\ntimers %d\nwoken %d\n", 8 * sizeof(long), info.registers,
	       timers, woken);
	print_own_description();
}

static void print_error(const char *name, bool failed)
{
	printf("%s %d\n", name, failed ? errno : 0);
}

static void try_map(const char *name, size_t size, int protection, int flags, off_t offset)
{
	print_error(name, mmap(NULL, size, protection, flags, fd, offset) == MAP_FAILED);
}

static void try_start(const char *name, struct apwr_start request)
{
	print_error(name, ioctl(fd, APWR_START, &request));
}

static void misuse(void)
{
	long page = sysconf(_SC_PAGESIZE);
	char *map;

	print_error("second_reader", open(APWR_DEVICE, O_RDWR) < 0);
	print_error("unknown_ioctl", ioctl(fd, _IO(APWR_IOCTL_TYPE, 0xff)));
	print_error("wrong_size",
		    ioctl(fd, _IOR(APWR_IOCTL_TYPE, _IOC_NR(APWR_GET_INFO), int), &info));
	print_error("null_info", ioctl(fd, APWR_GET_INFO, NULL));
	print_error("null_start", ioctl(fd, APWR_START, NULL));
	print_error("null_symbol", ioctl(fd, APWR_NAME_SYMBOL, NULL));
	print_error("no_symbol",
		    ioctl(fd, APWR_NAME_SYMBOL, &(struct apwr_symbol){ .address = 8 }));
	print_error("early_registers", ioctl(fd, APWR_READ_REGISTERS));
	try_start("other_abi", (struct apwr_start){ .abi = APWR_ABI + 1 });
	try_start("unknown_register", (struct apwr_start){ APWR_ABI, .registers = 1U << 31 });
	try_start("reserved_field", (struct apwr_start){ APWR_ABI, .reserved[5] = 1 });
	try_map("long_map", info.map_bytes + page, READ_WRITE, MAP_SHARED, 0);
	try_map("short_map", page, READ_WRITE, MAP_SHARED, 0);
	try_map("offset_map", info.map_bytes, READ_WRITE, MAP_SHARED, page);
	try_map("private_map", info.map_bytes, READ_WRITE, MAP_PRIVATE, 0);
	try_map("executable_map", info.map_bytes, PROT_READ | PROT_EXEC, MAP_SHARED, 0);

	map = start();
	try_start("second_start", (struct apwr_start){ .abi = APWR_ABI });
	print_error("grown_map", mremap(map, info.map_bytes, info.map_bytes + page,
					MREMAP_MAYMOVE) == MAP_FAILED);
	print_error("short_read", read(fd, messages, 8) < 0);
	print_error("write", write(fd, messages, 8) < 0);
	close(fd);
	print_error("reader_while_mapped", open(APWR_DEVICE, O_RDWR) < 0);
}

/* A reader with a bug: it writes noise over all the state that the probes use. */
static void scribble(void)
{
	char *map = start();

	for (int round = 0; round < 200; round++) {
		for (__u32 at = 0; at < info.cells_offset; at++)
			map[at] = (char)random();
		usleep(500);
	}
	printf("survived 1\n");
}

int main(int argc, char **argv)
{
	fd = open(APWR_DEVICE, O_RDWR);
	if (fd < 0 || ioctl(fd, APWR_GET_INFO, &info))
		err(1, APWR_DEVICE);
	if (argc == 2 && streq(argv[1], "count"))
		count();
	else if (argc == 2 && streq(argv[1], "misuse"))
		misuse();
	else if (argc == 2 && streq(argv[1], "scribble"))
		scribble();
	else
		errx(2, "usage: apwr_client count|misuse|scribble");
	return 0;
}
