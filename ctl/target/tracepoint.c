// SPDX-License-Identifier: GPL-2.0
/* Finds tracepoints, with their ids and formats. */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/fields.h"
#include "target/tracefs.h"
#include "target/tracepoint.h"
#include "util/error.h"

#define ID_LINE "\nID: "
#define SYSCALLS "t:syscalls:"

static bool matches(const struct target *target, const char *line,
		    struct buf *name)
{
	const char *const names[] = { strchr(line, ':') + 1, line };
	bool found = false;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		name->size = 0;
		buf_add_str(name, "t:");
		buf_add_str(name, names[i]);
		found |= target_name_matches(target, buf_str(name));
	}
	return found;
}

static void read_format(struct match *match, const char *line, struct buf *text)
{
	const char *colon = strchr(line, ':'), *id = NULL;

	if (!tracefs_read(text, "events/%.*s/%s/format", (int)(colon - line),
			  line, colon + 1))
		id = strstr(buf_str(text), ID_LINE);
	if (!id) {
		match->reason =
			"its format can't be read; its module may have just gone";
		return;
	}
	match->address = strtoull(id + strlen(ID_LINE), NULL, 10);
	match->format = xstrdup(text->data);
}

int tracepoint_find(struct target *target, bool with_formats)
{
	struct buf __free(buf) list = {}, text = {};
	int err = tracefs_read(&list, "available_events");
	char *rest, *line;

	buf_str(&list);
	for (rest = list.data; !err && (line = strsep(&rest, "\n"));) {
		struct match *match;

		if (!strchr(line, ':') || !matches(target, line, &text))
			continue;
		match = target_add_match(target, text.data, 0);
		match->counter_type = PERF_TYPE_TRACEPOINT;
		if (with_formats)
			read_format(match, line, &text);
	}
	if (!err && !target->matches.size)
		return fail(
			"no tracepoint matches '%s'; load its module, or see 'stkctl list t:*'",
			target->text);
	return err;
}

static u32 record_size(const char *format)
{
	struct buf __free(buf) fields = {};
	const struct field *field;
	u32 size = 0;

	fields_parse(format, &fields);
	buf_for_each(field, &fields)
		size = max_u64(size, field->offset + field->size);
	return size;
}

int tracepoint_add(struct capture *capture, const struct source *source,
		   struct match *match)
{
	const struct stk_counter counter = { PERF_TYPE_TRACEPOINT, 0,
					     match->address, 1 };

	if (!strncmp(match->name, SYSCALLS, strlen(SYSCALLS))) {
		int err = capture_add_syscall(capture, source, match->address,
					      match->name + strlen(SYSCALLS),
					      record_size(match->format));

		if (!err)
			match->counter_type = STK_COUNTER_SYSCALL;
		if (!err || capture->nl->refusal != EOPNOTSUPP)
			return err;
	}
	return capture_add_counter(capture, source, &counter);
}

#ifndef PERF_EVENT_IOC_QUERY_BPF
#define PERF_EVENT_IOC_QUERY_BPF _IOWR('$', 10, void *)
struct perf_event_query_bpf {
	u32 ids_len;
	u32 prog_cnt;
};
#endif

static bool has_bpf(u64 id)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = sizeof(attr),
					.config = id,
					.disabled = 1 };
	int fd __free(fd) = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	struct perf_event_query_bpf query = {};

	if (fd < 0)
		return false;
	ioctl(fd, PERF_EVENT_IOC_QUERY_BPF, &query);
	return query.prog_cnt;
}

void tracepoint_check_bpf(const struct target *target)
{
	const struct match *match;

	buf_for_each(match, &target->matches) {
		if (match->method &&
		    match->counter_type == PERF_TYPE_TRACEPOINT &&
		    has_bpf(match->address))
			notice("the events of %s are a lower bound: a BPF program is attached to it, and hides those for which it returns 0",
			       match->name);
	}
}
