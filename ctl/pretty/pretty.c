// SPDX-License-Identifier: GPL-2.0
/* Prints a tracepoint's record as the kernel would, with libtraceevent. */
#include <ctype.h>
#include <stdlib.h>
#include <traceevent/event-parse.h>

#include "pretty/pretty.h"

/* Each has a library of its own, since the ids of merged or later events may collide. */
struct pretty {
	struct tep_handle *library;
	struct tep_event *event;
	struct trace_seq text;
	struct buf record;
	struct symtab *symbols;
	u32 epoch;
};

static char *find_function(void *context, unsigned long long *address,
			   char **module)
{
	const struct pretty *pretty = context;
	const struct frame *frame = symtab_frame(pretty->symbols, *address,
						 false, pretty->epoch);

	if (!frame->size)
		return NULL;
	*address -= frame->offset;
	*module = *frame->function->module ? (char *)frame->function->module :
					     NULL;
	return (char *)frame->function->name;
}

struct pretty *pretty_create(const char *format, const char *strings,
			     unsigned int word_bits)
{
	enum tep_endian order = tep_is_bigendian() ? TEP_BIG_ENDIAN :
						     TEP_LITTLE_ENDIAN;
	struct pretty *pretty = xzalloc(sizeof(*pretty));
	struct tep_handle *library = tep_alloc();

	pretty->library = library;
	trace_seq_init(&pretty->text);
	if (library) {
		tep_set_loglevel(TEP_LOG_NONE);
		tep_set_long_size(library, word_bits / 8);
		tep_set_file_bigendian(library, order);
		tep_set_local_bigendian(library, order);
		tep_set_function_resolver(library, find_function, pretty);
		if (strstr(format, "char * "))
			tep_parse_printk_formats(library, strings);
	}
	if (library &&
	    !tep_parse_format(library, &pretty->event, format, strlen(format),
			      "") &&
	    !(pretty->event->flags & TEP_EVENT_FL_FAILED))
		return pretty;
	pretty_free(pretty);
	return NULL;
}

void pretty_free(struct pretty *pretty)
{
	if (!pretty)
		return;
	tep_free(pretty->library);
	trace_seq_destroy(&pretty->text);
	buf_free(&pretty->record);
	free(pretty);
}

const char *pretty_print(struct pretty *pretty, const struct stk_raw *raw,
			 struct symtab *symbols, u32 epoch)
{
	struct trace_seq *text = &pretty->text;
	struct tep_record record = { .size = raw->size };
	u16 id = pretty->event->id;

	/* A string may lack its NUL, and a helper may read past an array. */
	pretty->record.size = 0;
	buf_add(&pretty->record, raw->data, raw->size);
	buf_fill(&pretty->record, 0, 256);
	record.data = memcpy(pretty->record.data, &id, sizeof(id));
	pretty->symbols = symbols;
	pretty->epoch = epoch;

	trace_seq_reset(text);
	tep_print_event(pretty->library, text, &record, "%s", TEP_PRINT_INFO);
	while (text->len && isspace((u8)text->buffer[text->len - 1]))
		text->len--;
	trace_seq_terminate(text);
	/* Some helpers of the kernel's show only now to be unknown. */
	if (text->state != TRACE_SEQ__GOOD ||
	    pretty->event->flags & TEP_EVENT_FL_FAILED)
		return NULL;
	return text->buffer;
}
