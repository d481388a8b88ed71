// SPDX-License-Identifier: GPL-2.0
/* Prints one hit with its values, as a line of ftrace's trace_pipe or of JSON. */
#include "print/tp_format.h"
#include "record/fields.h"
#include "record/swap.h"
#include "util/error.h"
#include "view/stack.h"
#include "view/stalls.h"
#include "view/values.h"

/* libtraceevent reads all of printk_formats for each source that needs it. */
#define MAX_STRINGS_SIZE (4 << 20)

struct described {
	struct buf record; /* a struct rec_source */
	struct buf fields;
	struct tp_format
		*tp_format; /* NULL if the fields are printed one by one */
	bool is_parsed;
};

static void forget_sources(struct hits *hits)
{
	size_t i;

	for (i = 0; i < map_count(&hits->sources); i++) {
		struct described *source = map_at(&hits->sources, i);

		buf_free(&source->record);
		buf_free(&source->fields);
		tp_format_free(source->tp_format);
	}
	map_free(&hits->sources);
	buf_free(&hits->strings);
}

void hits_record(struct hits *hits, const struct stk_header *record)
{
	const struct rec_source *new = (const void *)record;
	struct described *source;

	if (record->type == REC_SETTINGS) {
		forget_sources(hits);
	} else if (record->type == REC_STRINGS) {
		if (hits->strings.size + record->size <= MAX_STRINGS_SIZE)
			buf_add_str(&hits->strings, (const char *)(record + 1));
		else
			notice("printk_formats has more than %d MiB, so some constant strings show as addresses",
			       MAX_STRINGS_SIZE >> 20);
	} else if (record->type == REC_SOURCE) {
		source = map_get(&hits->sources, &new->id, sizeof(new->id),
				 sizeof(*source));
		if (!source->record.size)
			buf_add(&source->record, record, record->size);
	}
}

void print_cpu_and_time(struct printer *out, const struct stk_event *head)
{
	print_text(out, " [");
	if (is_json(out))
		json_uint(out, "cpu", head->cpu);
	else
		buf_add_dec(&out->buf, head->cpu, 3);
	print_text(out, "] ");
	print_moment(out, "time_ns", head->time, 12);
	print_text(out, ": ");
}

void print_event_head(struct printer *out, const struct event *event)
{
	static const struct stk_who nobody = { .comm = "<...>" };
	const struct stk_who *who = event->who ?: &nobody;
	bool is_idle = !who->tid &&
		       !strncmp(who->comm, "swapper", strlen("swapper"));

	print_string(out, "comm",
		     is_idle && !is_json(out) ? "<idle>" : who->comm, 16);
	json_uint(out, "pid", who->tgid);
	print_text(out, "-");
	print_uint(out, "tid", who->tid, -7);
	print_cpu_and_time(out, event->head);
}

static void print_function_hit(struct view *view, const struct event *event,
			       bool is_return)
{
	const struct stk_hit *hit = event->hit;
	const struct frame *frame = view_frame(view, event, hit->address,
					       false);
	struct printer *out = &view->out;

	print_string(out, "function", frame->function->name, 0);
	if (*frame->function->module)
		json_string(out, "module", frame->function->module);
	json_flag(out, "return", is_return);
	if (hit->caller) {
		frame = view_frame(view, event, hit->caller, true);
		print_text(out, " <-");
		print_string(out, "caller", frame->function->name, 0);
	} else if (frame->offset) {
		print_distance(out, "offset", "+0x", frame->offset);
	}
	print_source(out, frame);
}

static void print_watchpoint(struct view *view, const struct event *event,
			     const char *name)
{
	const struct stk_hit *hit = event->hit;
	const struct frame *frame = view_frame(view, event,
					       hit->address ?: hit->caller,
					       !hit->address);
	struct printer *out = &view->out;

	print_string(out, "event", name, 0);
	print_string_in(out, " <-", "function", frame->function->name, "");
	print_distance(out, "offset", "+0x", frame->offset);
	if (*frame->function->module)
		json_string(out, "module", frame->function->module);
	print_source(out, frame);
}

static bool is_watchpoint(const struct rec_source *source)
{
	return !strncmp(source->text, WATCHPOINT_PREFIX,
			strlen(WATCHPOINT_PREFIX));
}

static void print_bytes(struct printer *out, const char *key, const u8 *data,
			size_t length, bool is_text)
{
	struct buf __free(buf) text = {};
	size_t i;

	if (is_text)
		buf_add(&text, data, length);
	for (i = 0; !is_text && i < length; i++)
		buf_add_hex(&text, data[i], 2);
	print_string(out, key, buf_str(&text), 0);
}

static void print_field(struct value_list *list, const struct field *field,
			const struct stk_raw *raw)
{
	enum value_kind kind = field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
	char label[1 + MAX_FIELD_NAME] = {
		VALUE_LETTERS[field->kind == FIELD_NUMBER ? kind : VALUE_HEX]
	};
	const u8 *data;
	size_t length;
	u64 number;

	memcpy(label + 1, field->name, sizeof(field->name));
	if (!field_data(field, raw->data, raw->size, &data, &length))
		values_add_fault(list, field->name);
	else if (field->kind < FIELD_STRING &&
		 field_number(field, data, length, &number))
		values_add_number(list, label, number);
	else
		print_bytes(list->out, values_label(list, field->name), data,
			    length, field->kind == FIELD_STRING);
}

static void print_fields(struct view *view, struct described *source,
			 const struct event *event)
{
	const char *format = source_format((const void *)source->record.data),
		   *text = NULL;
	struct hits *hits = &view->hits;
	struct printer *out = &view->out;
	struct value_list list = {
		.view = view, .out = out, .event = event, .separator = " "
	};
	struct field *field;

	if (!source->is_parsed) {
		fields_parse(format, &source->fields);
		buf_for_each(field, &source->fields)
			field->is_swapped = event->raw->header.flags &
					    RAW_SWAPPED;
		/* An application's event has none. */
		if (strstr(format, "\nprint fmt:"))
			source->tp_format =
				tp_format_create(format,
						 buf_str(&hits->strings),
						 view->word_bits);
		source->is_parsed = true;
	}
	if (source->tp_format)
		text = tp_format_print(source->tp_format, event->raw,
				       &view->symbols, event->head->epoch);
	if (text) {
		print_text(out, *text ? " " : "");
		print_string(out, "text", text, 0);
	}
	if (text && !is_json(out))
		return;
	json_open(out, "fields", '{');
	buf_for_each(field, &source->fields) {
		if (!field->is_common)
			print_field(&list, field, event->raw);
	}
	json_close(out, '}');
	values_end(&list, "field_names");
}

static void print_values(struct view *view, const struct rec_source *source,
			 const struct event *event)
{
	struct value_list list = { .view = view,
				   .out = &view->out,
				   .event = event,
				   .separator = " " };

	values_add_all(&list, source);
	values_end(&list, "names");
}

static void print_source_hit(struct view *view, struct described *source,
			     const struct event *event)
{
	const struct rec_source *record = (const void *)source->record.data;
	const char *name = record->text, *colon = strrchr(name, ':');
	bool is_event = *source_format(record) || !strncmp(name, "sw:", 3) ||
			!strncmp(name, "hw:", 3);
	struct printer *out = &view->out;

	if (is_watchpoint(record)) {
		print_watchpoint(view, event, name);
	} else if (event->hit->address) {
		print_function_hit(view, event,
				   record->header.flags & SOURCE_RETURN);
	} else if (is_event) {
		print_string(out, "event",
			     is_json(out) || !colon ? name : colon + 1, 0);
		print_text(out, ":");
	} else {
		print_string(out, "function", name, 0);
		json_flag(out, "return", record->header.flags & SOURCE_RETURN);
	}
	if (event->raw)
		print_fields(view, source, event);
	if (event->head->count != 1) {
		print_text(out, " count=");
		print_uint(out, "count", event->head->count, 0);
	}
	print_values(view, record, event);
}

/* As ftrace prints what was written to trace_marker. */
static void print_mark(struct printer *out, const struct stk_mark *mark)
{
	print_string(out, "event", "tracing_mark_write", 0);
	print_text(out, ": ");
	print_string(out, "text", mark->text, 0);
}

static struct described *source_of(struct hits *hits, const struct event *event)
{
	return event->hit ? map_find(&hits->sources, &event->hit->source,
				     sizeof(u32)) :
			    NULL;
}

const struct rec_source *hits_source(struct hits *hits,
				     const struct event *event)
{
	const struct described *source = source_of(hits, event);

	return source ? (const void *)source->record.data : NULL;
}

const char *hits_name(struct view *view, const struct event *event)
{
	const struct rec_source *record = hits_source(&view->hits, event);
	struct hits *hits = &view->hits;
	const struct frame *frame;

	if (!record || !event->hit->address || is_watchpoint(record))
		return record ? record->text : NULL;
	frame = view_frame(view, event, event->hit->address, false);
	hits->text.size = 0;
	buf_add_str(&hits->text,
		    record->header.flags & SOURCE_RETURN ? "r:" : "");
	buf_add_str(&hits->text, frame->function->name);
	if (record->header.flags & SOURCE_OFFSET)
		buf_printf(&hits->text, "+0x%x", frame->offset);
	return buf_str(&hits->text);
}

void hits_print_values(struct view *view, const struct event *event)
{
	struct described *source = source_of(&view->hits, event);

	if (source && event->raw)
		print_fields(view, source, event);
	if (source)
		print_values(view, (const void *)source->record.data, event);
}

void hits_print(struct view *view, const struct event *event)
{
	struct described *source = source_of(&view->hits, event);
	struct printer *out = &view->out;
	const struct stack *kernel;

	if (event->stall) {
		stall_print(view, event);
		return;
	}
	json_begin(out, "event");
	print_event_head(out, event);
	if (source)
		print_source_hit(view, source, event);
	else if (event->mark)
		print_mark(out, event->mark);
	else
		print_string(out, "event", UNKNOWN_NAME, 0);
	print_text(out, "\n");

	if (event->kstack || event->ustack || event->uregs) {
		kernel = stack_load_both(view, event, 0);
		if (event->kstack && (kernel->nr_frames || !event->ustack))
			print_stack(out, kernel, " => ", 0);
		print_stack(out, stack_after(kernel), " => ", 0);
	}
	json_end(out);
}

void hits_free(struct hits *hits)
{
	forget_sources(hits);
	buf_free(&hits->text);
}
