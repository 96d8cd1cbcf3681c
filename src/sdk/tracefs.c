// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/tracefs.h"

#include "sdk/sysfs.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <sys/mount.h>

/* Every tracepoint starts with a 16-bit type, two bytes of flags and the running thread. */
#define COMMON_PID_OFFSET 4

int pp_tracefs_open(void)
{
	static const char *const mounts[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	AUTO_CLOSE int context = -1;
	int fd;

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		fd = open(mounts[i], O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (fd >= 0 && !faccessat(fd, "events", X_OK, AT_EACCESS))
			return fd;
		close_descriptor(&fd);
	}

	/* A mount that is attached nowhere changes nothing that anyone else can see. */
	context = fsopen("tracefs", FSOPEN_CLOEXEC);
	if (context < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -errno;
	fd = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	return fd < 0 ? -errno : fd;
}

static void copy_fields(struct pp_layout *layout, struct tep_event *event)
{
	layout->id = (uint16_t)event->id;
	for (size_t i = 0; i < PP_TRACEPOINT_FIELDS && layout->tracepoint->fields[i]; i++) {
		struct tep_format_field *field =
			tep_find_field(event, layout->tracepoint->fields[i]);

		if (field)
			layout->fields[i] = (struct pp_field){
				.offset = field->offset,
				.size = field->size,
				.is_text = field->flags & TEP_FIELD_IS_STRING,
				.is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
			};
	}
}

int pp_layout_read(struct pp_layout *layout, int tracefs, const struct pp_tracepoint *tracepoint)
{
	AUTO_FREE char *format =
		pp_read_text("/proc/self/fd/%d/events/%s/format", tracefs, tracepoint->name);
	struct tep_event *event = NULL;
	struct tep_handle *parser;
	int error = -EINVAL;

	if (!format)
		return -errno;
	*layout = (struct pp_layout){ .tracepoint = tracepoint };
	tep_set_loglevel(TEP_LOG_NONE);
	parser = tep_alloc();
	if (!parser)
		return -ENOMEM;
	/* Only the fields matter, so a print format that it cannot parse is no failure. */
	tep_parse_format(parser, &event, format, strlen(format), "");
	if (event) {
		copy_fields(layout, event);
		error = 0;
	}
	tep_free(parser);
	return error;
}

static uint64_t read_number(const char *at, unsigned int size)
{
	uint64_t wide = 0;
	uint32_t narrow = 0;

	if (size == sizeof(wide))
		memcpy(&wide, at, sizeof(wide));
	else if (size == sizeof(narrow))
		memcpy(&narrow, at, sizeof(narrow));
	else if (size == 1)
		narrow = (uint8_t)*at;
	return wide | narrow;
}

static void decode(const struct pp_layout *layout, const char *raw, size_t size, struct pp_hit *hit)
{
	hit->tracepoint = layout->tracepoint;
	hit->tid = (uint32_t)read_number(raw + COMMON_PID_OFFSET, sizeof(hit->tid));
	for (size_t i = 0; i < PP_TRACEPOINT_FIELDS; i++) {
		const struct pp_field *field = &layout->fields[i];
		size_t offset = field->offset, length = field->size;

		if (!length || offset + length > size)
			continue;
		hit->number[i] = read_number(raw + offset, field->size);
		if (field->is_dynamic) {
			offset = hit->number[i] & 0xffff;
			length = hit->number[i] >> 16;
		}
		if (field->is_text && offset + length <= size && memchr(raw + offset, 0, length))
			hit->text[i] = raw + offset;
	}
}

bool pp_layouts_decode(const struct pp_layout *layouts, size_t count, const char *raw, size_t size,
		       struct pp_hit *hit)
{
	uint16_t id;

	memcpy(&id, raw, sizeof(id));
	for (size_t i = 0; size > COMMON_PID_OFFSET && i < count; i++) {
		if (layouts[i].id == id) {
			decode(&layouts[i], raw, size, hit);
			return true;
		}
	}
	return false;
}
