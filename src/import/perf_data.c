// SPDX-License-Identifier: GPL-2.0-only
/* perf.data's two forms, and its stream of records. */
#include "import/perf_data.h"

#include <inttypes.h>
#include <zstd.h>

#define MAGIC "PERFILE2"
#define PIPE_HEADER_BYTES 16
#define FEATURE_BITS 256
/* Room for a whole record beside what is left of the last. */
#define UNPACKED_BYTES (3 * 65536UL)
/* What the highest level needs. */
#define MAX_WINDOW_LOG 27

/* What perf itself writes among the kernel's records. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	UPDATE_NAME = 2,
};

struct extent {
	uint64_t offset, size;
};

struct file_header {
	uint64_t magic, size, attr_size;
	struct extent attrs, data, unused;
	uint8_t features[FEATURE_BITS / 8];
};

/* All compressed records make one stream, and a record in it may span several. */
struct unpacker {
	ZSTD_DCtx *context;
	ZSTD_outBuffer out;
};

static bool recognises(struct bytes head)
{
	return bytes_start_with(head, MAGIC) || bytes_start_with(head, "2ELIFREP") ||
	       bytes_start_with(head, "PERFFILE");
}

/* Takes the next record off the front, if it is whole. */
static bool take_record(struct draft *draft, struct bytes *bytes, struct perf_event_header *header,
			struct bytes *body)
{
	struct bytes rest = *bytes;

	*body = (struct bytes){ 0 };
	bytes_copy(&rest, header, sizeof(*header));
	if (rest.at && header->size < sizeof(*header))
		return draft_fail(draft, "a record has the size %u, so the file is damaged",
				  header->size);
	*body = bytes_take(&rest, header->size - sizeof(*header));
	if (rest.at)
		*bytes = rest;
	return rest.at;
}

static void read_described(struct perf *perf, struct perf_event_header header, struct bytes body)
{
	struct bytes rest = body, attr;
	uint64_t first = bytes_u64(&rest);

	switch (header.type) {
	case RECORD_ATTR:
		/* An attribute's size follows its type. */
		attr = bytes_take(&body, first >> 32 ?: PERF_ATTR_SIZE_VER0);
		perf_add_event(perf, attr, body);
		break;
	case RECORD_BUILD_ID:
		perf_read_build_id(perf, header.misc, body);
		break;
	case RECORD_THREAD_MAP:
		perf->is_per_task |= first && (int32_t)bytes_u64(&rest) > 0;
		break;
	case RECORD_EVENT_UPDATE:
		if (first == UPDATE_NAME) {
			first = bytes_u64(&rest);
			perf_name_event(perf, first, bytes_before(rest, '\0'));
		}
		break;
	case RECORD_FEATURE:
		perf_read_feature(perf, first, rest);
		break;
	default:
		if (header.type < RECORD_ATTR)
			perf_read_record(perf, header, body);
	}
}

static void read_compressed(struct perf *perf, struct unpacker *unpacker, struct bytes packed)
{
	ZSTD_inBuffer in = { packed.at, bytes_size(packed), 0 };
	ZSTD_outBuffer *out = &unpacker->out;
	bool was_full;

	if (!unpacker->context) {
		unpacker->context = ZSTD_createDCtx();
		ZSTD_DCtx_setParameter(unpacker->context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
		*out = (ZSTD_outBuffer){ xreallocarray(NULL, UNPACKED_BYTES, 1), UNPACKED_BYTES,
					 0 };
	}
	do {
		size_t status = ZSTD_decompressStream(unpacker->context, out, &in);
		struct bytes records = { out->dst, (char *)out->dst + out->pos }, body;
		struct perf_event_header header;

		if (ZSTD_isError(status))
			draft_fail(perf->draft, "a compressed record cannot be unpacked: %s",
				   ZSTD_getErrorName(status));
		was_full = out->pos == out->size;
		while (!perf->draft->error && take_record(perf->draft, &records, &header, &body))
			read_described(perf, header, body);
		out->pos = bytes_size(records);
		memmove(out->dst, records.at, out->pos);
	} while (!perf->draft->error && (in.pos < in.size || was_full));
}

/* Returns whether the record, and what may follow it outside its size, was whole. */
static bool read_next(struct perf *perf, struct unpacker *unpacker)
{
	struct input *input = &perf->draft->input;
	struct perf_event_header header;
	struct bytes body;
	uint64_t size;

	input_need(input, UINT16_MAX);
	if (!take_record(perf->draft, &input->held, &header, &body))
		return false;
	switch (header.type) {
	case RECORD_TRACING_DATA:
		size = bytes_u32(&body);
		body = input_piece(input, input_place(input), size);
		if (body.at || size > MAX_PIECE_BYTES)
			perf_read_tracing_data(perf, body);
		return body.at;
	case RECORD_AUXTRACE:
		size = bytes_u64(&body);
		return size <= input->size && input_piece(input, input_place(input) + size, 0).at;
	case RECORD_COMPRESSED2:
		size = bytes_u64(&body);
		read_compressed(perf, unpacker, bytes_take(&body, size));
		return true;
	case RECORD_COMPRESSED:
		read_compressed(perf, unpacker, body);
		return true;
	default:
		read_described(perf, header, body);
		return true;
	}
}

/* Up to "end", which a cut-off file falls short of. Returns whether it has said so. */
static bool read_records(struct perf *perf, uint64_t place, uint64_t end)
{
	struct draft *draft = perf->draft;
	struct unpacker unpacker = { 0 };
	bool is_cut;

	input_seek(&draft->input, place);
	while (place < end && read_next(perf, &unpacker) && !draft->error)
		place = input_place(&draft->input);
	if (place > end || (place < end && end < draft->input.size))
		draft_fail(draft, "a record reaches past the data, so the file is damaged");
	draft_locate(draft, "byte", place);
	is_cut = place < end || unpacker.out.pos;
	if (is_cut)
		draft_cut_off(draft, "in the record at byte", place);
	ZSTD_freeDCtx(unpacker.context);
	free(unpacker.out.dst);
	return is_cut;
}

static void read_attrs(struct perf *perf, const struct file_header *header)
{
	struct draft *draft = perf->draft;
	uint64_t size = header->attr_size;

	for (uint64_t done = 0; done < header->attrs.size && !draft->error; done += size) {
		struct bytes entry = input_piece(&draft->input, header->attrs.offset + done, size);
		struct bytes attr = bytes_take(&entry, size - sizeof(struct extent)), ids;
		struct perf_event_attr copy = { 0 };
		struct extent list;

		bytes_copy(&entry, &list, sizeof(list));
		if (entry.at)
			memcpy(&copy, attr.at, MIN(bytes_size(attr), sizeof(copy)));
		ids = input_piece(&draft->input, list.offset, list.size);
		if (entry.at && ids.at && list.size <= draft->input.size - done)
			perf_add_event(perf, (struct bytes){ (char *)&copy, (char *)(&copy + 1) },
				       ids);
		else
			draft_fail(draft, "the list of events is cut off or damaged");
		draft_locate(draft, "byte", header->attrs.offset + done);
	}
}

/* Their places are listed after the data. Returns whether all are there. */
static bool read_features(struct perf *perf, const struct file_header *header)
{
	struct draft *draft = perf->draft;
	uint64_t place = header->data.offset + header->data.size;

	for (int feature = 0; feature < FEATURE_BITS && !draft->error; feature++) {
		struct extent section;
		struct bytes content;

		if (!(header->features[feature / 8] >> feature % 8 & 1))
			continue;
		content = input_piece(&draft->input, place, sizeof(section));
		bytes_copy(&content, &section, sizeof(section));
		if (!content.at || section.offset > draft->input.size ||
		    section.size > draft->input.size - section.offset)
			return false;
		place += sizeof(section);
		perf_read_feature(perf, feature,
				  input_piece(&draft->input, section.offset, section.size));
		draft_locate(draft, "byte", section.offset);
	}
	return true;
}

static void read_file_form(struct perf *perf, const struct file_header *header)
{
	struct draft *draft = perf->draft;
	uint64_t end;
	bool is_whole;

	if (__builtin_add_overflow(header->data.offset, header->data.size, &end)) {
		draft_fail(draft, "byte 0: the header is damaged");
		return;
	}
	read_attrs(perf, header);
	/* perf fills in the size when it ends, which a killed one never did. */
	is_whole = header->data.size && read_features(perf, header);
	if (!draft->error &&
	    !read_records(perf, header->data.offset, header->data.size ? end : draft->input.size) &&
	    !is_whole)
		draft_cut_off(draft, "without the descriptions that follow its records, at byte",
			      draft->input.size);
}

static void read_perf(struct draft *draft)
{
	struct perf perf = { .draft = draft, .code = perf_code_new(draft) };
	struct bytes head = draft->input.held;
	struct file_header header = { 0 };

	draft->code = perf.code;
	memcpy(&header, head.at, MIN(bytes_size(head), sizeof(header)));
	if (!bytes_start_with(head, MAGIC) || BYTE_ORDER != LITTLE_ENDIAN)
		draft_fail(draft,
			   "byte 0: only little-endian files of Linux 3.4 and later are read");
	else if (header.size == PIPE_HEADER_BYTES)
		read_records(&perf, PIPE_HEADER_BYTES, draft->input.size);
	else if (bytes_size(head) < sizeof(header))
		draft_fail(draft, "byte %zu: the file is cut off in its header", bytes_size(head));
	else
		read_file_form(&perf, &header);
	perf_describe_events(&perf);
	pairs_release(&perf.ids);
	free(perf.events);
}

const struct format perf_data_format = { "perf.data", recognises, read_perf };
