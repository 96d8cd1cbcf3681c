// SPDX-License-Identifier: GPL-2.0-only
/* Perfetto's packets, and those that describe the machine and its processes. */
#include "import/perfetto.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define PACKET_TAG (PERFETTO_TRACE_PACKET << 3 | PROTOBUF_BYTES)
#define LONGEST_PREFIX 11
#define FIRST_UNPACKED_BYTES (1U << 20)

/* The fields that only an import needs. */
enum {
	PACKET_INTERNED_DATA = 12,
	PACKET_FTRACE_STATS = 34,
	PACKET_BATTERY = 38,
	PACKET_POWER_RAILS = 40,
	PACKET_PREVIOUS_DROPPED = 42,
	PACKET_DEFLATED_PACKETS = 50,
	PACKET_MACHINE_ID = 98,
	PACKET_ZSTD_PACKETS = 133,
	INTERNED_KERNEL_SYMBOLS = 26,
	STRING_ID = 1,
	STRING_TEXT = 2,
	STATS_PHASE = 1,
	STATS_CPUS = 2,
	STATS_CPU = 1,
	STATS_OVERRUN = 3,
	STATS_COMMIT_OVERRUN = 4,
	STATS_DROPPED = 8,
	PHASE_START = 1,
};

static bool is_binary(struct bytes bytes)
{
	for (; bytes.at < bytes.end; bytes.at++)
		if ((unsigned char)*bytes.at < '\t')
			return true;
	return false;
}

/* There is no signature, and a text that starts with an empty line has the same first byte. */
static bool recognises(struct bytes head)
{
	struct field packet = { .rest = head };
	bool malformed = false, cut = false;

	if (!bytes_size(head) || *head.at != PACKET_TAG || !is_binary(head))
		return false;
	if (proto_next(&packet, &cut))
		proto_flatten(packet.bytes, &malformed);
	return !malformed;
}

static void read_symbols(struct perfetto *perfetto, struct bytes interned)
{
	for_each_field(field, interned, &perfetto->malformed) {
		struct flat symbol;

		if (field.number != INTERNED_KERNEL_SYMBOLS)
			continue;
		symbol = proto_flatten(field.bytes, &perfetto->malformed);
		*pairs_value(&perfetto->symbols, symbol.value[STRING_ID], perfetto->sequence) =
			texts_intern(&perfetto->draft->texts, symbol.bytes[STRING_TEXT]);
	}
}

/* 0 if it cannot be one. */
static uint32_t pid_of(const struct perfetto *perfetto, uint64_t number)
{
	uint64_t pid = perfetto_tid(perfetto, number);

	return pid && pid < MAX_TID ? pid | (pid == number ? 0 : PP_PID_HIDDEN) : 0;
}

static void read_process(struct perfetto *perfetto, struct bytes message)
{
	struct flat process = proto_flatten(message, &perfetto->malformed);
	uint64_t pid = perfetto_tid(perfetto, process.value[PERFETTO_PROCESS_PID]);
	struct draft_thread *leader;
	struct bytes name = { 0 };

	if (!pid || pid >= MAX_TID)
		return;
	for_each_field(field, message, &perfetto->malformed)
		if (field.number == PERFETTO_PROCESS_CMDLINE && !name.at)
			name = field.bytes;
	if (bytes_start_with(name, "/"))
		while (bytes_skip_past(&name, "/"))
			continue;
	leader = draft_thread(perfetto->draft, pid);
	leader->pid = pid_of(perfetto, process.value[PERFETTO_PROCESS_PID]);
	if (bytes_size(name))
		leader->process_name = texts_intern(&perfetto->draft->texts, name);
	leader->in_kernel |= process.value[PERFETTO_PROCESS_IS_KTHREAD] ||
			     process.value[PERFETTO_PROCESS_PPID] == KTHREADD_TID;
}

static void read_thread(struct perfetto *perfetto, struct bytes message)
{
	struct flat about = proto_flatten(message, &perfetto->malformed);
	uint64_t tid = perfetto_tid(perfetto, about.value[PERFETTO_THREAD_TID]);
	struct draft_thread *thread = tid < MAX_TID ? draft_thread(perfetto->draft, tid) : NULL;

	if (thread)
		thread->pid = pid_of(perfetto, about.value[PERFETTO_THREAD_TGID]);
	if (thread && !thread->name)
		thread->name =
			texts_intern(&perfetto->draft->texts, about.bytes[PERFETTO_THREAD_NAME]);
}

static void read_tree(struct perfetto *perfetto, struct bytes tree)
{
	for_each_field(field, tree, &perfetto->malformed) {
		if (field.number == PERFETTO_TREE_PROCESSES)
			read_process(perfetto, field.bytes);
		else if (field.number == PERFETTO_TREE_THREADS)
			read_thread(perfetto, field.bytes);
	}
}

static void read_clocks(struct perfetto *perfetto, struct bytes snapshot)
{
	uint64_t times[PERFETTO_BOOTTIME + 1] = { 0 };

	for_each_field(field, snapshot, &perfetto->malformed) {
		struct flat clock;

		if (field.number != PERFETTO_SNAPSHOT_CLOCKS)
			continue;
		clock = proto_flatten(field.bytes, &perfetto->malformed);
		if (clock.value[PERFETTO_CLOCK_ID] < ARRAY_SIZE(times))
			times[clock.value[PERFETTO_CLOCK_ID]] =
				clock.value[PERFETTO_CLOCK_TIMESTAMP];
	}
	if (times[PERFETTO_REALTIME] && times[PERFETTO_BOOTTIME] &&
	    !perfetto->draft->realtime_offset)
		perfetto->draft->realtime_offset =
			times[PERFETTO_REALTIME] - times[PERFETTO_BOOTTIME];
}

static void read_system(struct perfetto *perfetto, struct bytes message)
{
	struct flat system = proto_flatten(message, &perfetto->malformed);
	struct flat names =
		proto_flatten(system.bytes[PERFETTO_SYSTEM_UTSNAME], &perfetto->malformed);

	draft_machine(perfetto->draft, (struct bytes){ 0 }, names.bytes[PERFETTO_UTSNAME_RELEASE],
		      names.bytes[PERFETTO_UTSNAME_MACHINE]);
	draft_count_cpus(perfetto->draft, system.value[PERFETTO_SYSTEM_NUM_CPUS]);
}

/* The kernel's running counts of what its buffers dropped. */
static void read_stats(struct perfetto *perfetto, struct bytes stats)
{
	uint64_t dropped = 0, phase = 0;

	for_each_field(field, stats, &perfetto->malformed) {
		struct flat cpu;

		if (field.number == STATS_PHASE)
			phase = field.value;
		if (field.number != STATS_CPUS)
			continue;
		cpu = proto_flatten(field.bytes, &perfetto->malformed);
		draft_cpu_exists(perfetto->draft, cpu.value[STATS_CPU]);
		dropped += cpu.value[STATS_OVERRUN] + cpu.value[STATS_COMMIT_OVERRUN] +
			   cpu.value[STATS_DROPPED];
	}
	if (phase == PHASE_START)
		perfetto->dropped_before = dropped;
	else
		perfetto->dropped = MAX(perfetto->dropped, dropped);
}

/* Returns the size that it unpacks to, 0 if it is damaged, or SIZE_MAX if "room" is too small. */
static size_t unpack_into(char *buffer, size_t room, const struct field *packed)
{
	uLongf size = room;
	int status;

	if (packed->number == PACKET_ZSTD_PACKETS) {
		size = ZSTD_decompress(buffer, room, packed->bytes.at, bytes_size(packed->bytes));
		if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall)
			return SIZE_MAX;
		return ZSTD_isError(size) ? 0 : size;
	}
	status = uncompress((Bytef *)buffer, &size, (const Bytef *)packed->bytes.at,
			    bytes_size(packed->bytes));
	return status == Z_BUF_ERROR ? SIZE_MAX : status == Z_OK ? size : 0;
}

static void read_packet(struct perfetto *perfetto, struct bytes packet, bool was_packed);

static void read_packed(struct perfetto *perfetto, const struct field *packed)
{
	AUTO_FREE char *buffer = NULL;
	size_t size = SIZE_MAX;

	for (size_t room = FIRST_UNPACKED_BYTES; size == SIZE_MAX && room <= MAX_PIECE_BYTES;
	     room *= 2) {
		buffer = xreallocarray(buffer, room, 1);
		size = unpack_into(buffer, room, packed);
	}
	if (size == SIZE_MAX)
		draft_fail(perfetto->draft,
			   "compressed packets unpack to over the limit of %u bytes",
			   MAX_PIECE_BYTES);
	else if (!size)
		draft_fail(perfetto->draft, "compressed packets are damaged");
	else
		for_each_field(field, ((struct bytes){ buffer, buffer + size }),
			       &perfetto->malformed)
			if (field.number == PERFETTO_TRACE_PACKET)
				read_packet(perfetto, field.bytes, true);
}

static void read_payload(struct perfetto *perfetto, const struct field *field, bool was_packed)
{
	switch (field->number) {
	case PERFETTO_PACKET_FTRACE_EVENTS:
		pairs_intern(&perfetto->tracers, perfetto->sequence, 0);
		perfetto_read_bundle(perfetto, field->bytes);
		break;
	case PERFETTO_PACKET_PROCESS_TREE:
		read_tree(perfetto, field->bytes);
		break;
	case PERFETTO_PACKET_CLOCK_SNAPSHOT:
		read_clocks(perfetto, field->bytes);
		break;
	case PERFETTO_PACKET_TRACK_EVENT:
		perfetto_read_track_event(perfetto, field->bytes);
		break;
	case PERFETTO_PACKET_TRACK_DESCRIPTOR:
		perfetto_read_track(perfetto, field->bytes);
		break;
	case PERFETTO_PACKET_SYSTEM_INFO:
		read_system(perfetto, field->bytes);
		break;
	case PACKET_FTRACE_STATS:
		read_stats(perfetto, field->bytes);
		break;
	case PACKET_BATTERY:
		perfetto_read_battery(perfetto, field->bytes);
		break;
	case PACKET_POWER_RAILS:
		perfetto_read_rails(perfetto, field->bytes);
		break;
	case PACKET_DEFLATED_PACKETS:
	case PACKET_ZSTD_PACKETS:
		if (was_packed)
			draft_fail(perfetto->draft,
				   "compressed packets are inside compressed ones");
		else
			read_packed(perfetto, field);
		break;
	default:
		break;
	}
}

/* Perfetto's own buffers ran over. A sequence's first packet says so too, though nothing is lost.
 */
static void take_drop(struct perfetto *perfetto)
{
	if (!pairs_find(&perfetto->tracers, perfetto->sequence, 0))
		return;
	for (unsigned int cpu = 0; cpu < perfetto->draft->cpu_end; cpu++)
		draft_lost(perfetto->draft, cpu, !cpu);
}

static void read_packet(struct perfetto *perfetto, struct bytes packet, bool was_packed)
{
	struct bytes interned = { 0 };
	uint64_t machine = 0, dropped = 0;

	/* These may come after the payload that needs them. */
	perfetto->time = perfetto->sequence = 0;
	for_each_field(field, packet, &perfetto->malformed) {
		if (field.number == PERFETTO_PACKET_TIMESTAMP)
			perfetto->time = field.value;
		else if (field.number == PERFETTO_PACKET_SEQUENCE_ID)
			perfetto->sequence = field.value;
		else if (field.number == PACKET_INTERNED_DATA)
			interned = field.bytes;
		else if (field.number == PACKET_MACHINE_ID)
			machine = field.value;
		else if (field.number == PACKET_PREVIOUS_DROPPED)
			dropped = field.value;
	}
	if (machine) {
		perfetto->other_machines++;
		return;
	}
	if (dropped)
		take_drop(perfetto);
	read_symbols(perfetto, interned);
	for_each_field(field, packet, &perfetto->malformed)
		if (field.bytes.at)
			read_payload(perfetto, &field, was_packed);
}

/* Returns whether there was a whole one. */
static bool read_next_packet(struct perfetto *perfetto)
{
	struct draft *draft = perfetto->draft;
	struct input *input = &draft->input;
	uint64_t place = input_place(input), size = 0;
	struct bytes rest, packet = { 0 };
	bool near_end = !input_need(input, LONGEST_PREFIX);

	rest = input->held;
	if (!bytes_size(rest))
		return false;
	if (*rest.at++ != PACKET_TAG || (!proto_varint(&rest, &size) && !near_end))
		draft_fail(draft, "no packet starts here, so the file is damaged");
	else if (size > MAX_PIECE_BYTES)
		draft_fail(draft, "a packet of %" PRIu64 " bytes is over the limit of %u", size,
			   MAX_PIECE_BYTES);
	else if (rest.at)
		packet = input_piece(input, place + (rest.at - input->held.at), size);

	if (packet.at)
		read_packet(perfetto, packet, false);
	else
		draft_cut_off(draft, "in the packet at byte", place);
	if (perfetto->malformed)
		draft_fail(draft, "the packet that starts here is damaged");
	draft_locate(draft, "byte", place);
	return packet.at && !draft->error;
}

static void read_trace(struct draft *draft)
{
	struct perfetto perfetto = { .draft = draft };
	uint64_t counted;

	while (read_next_packet(&perfetto))
		continue;
	/* A bundle only flags a loss, which has counted as one event. */
	counted = perfetto.dropped_before + perfetto.flagged_losses;
	draft->lost += perfetto.dropped - MIN(perfetto.dropped, counted);
	if (perfetto.other_machines)
		draft_note(draft, "%" PRIu64 " packets of other machines are left out.",
			   perfetto.other_machines);
	perfetto_choose_total(&perfetto);
	pairs_release(&perfetto.symbols);
	pairs_release(&perfetto.tracers);
	pairs_release(&perfetto.meters);
	pairs_release(&perfetto.rails);
	pairs_release(&perfetto.tracks);
	texts_release(&perfetto.causes);
	free(perfetto.own_tracks);
	free(perfetto.comms);
}

const struct format perfetto_format = { "Perfetto", recognises, read_trace };
