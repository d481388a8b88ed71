// SPDX-License-Identifier: GPL-2.0
/* Prints a tracepoint's record as the kernel would, with libtraceevent. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pretty/check.h"
#include "pretty/pretty.h"

#define PARSE_CPU_SECONDS 2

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

static struct pretty *parse(const char *format, const char *strings,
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

static void give_up(int number)
{
	_exit(EXIT_FAILURE);
}

/*
 * The parser itself divides constants, recurses and trips on damaged text, before
 * there is anything to check. So a child tries first.
 */
static bool can_parse(const char *format, const char *strings,
		      unsigned int word_bits)
{
	const struct rlimit limit = { PARSE_CPU_SECONDS, PARSE_CPU_SECONDS };
	bool is_parsed = false;
	struct pretty *pretty;
	int verdict[2];
	pid_t child;

	/* An exit status would be lost where SIGCHLD is ignored. */
	if (pipe2(verdict, O_CLOEXEC | O_NONBLOCK))
		return false;
	child = fork();
	if (!child) {
		/* Its death should leave no message, core or line in the kernel's log. */
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		prctl(PR_SET_DUMPABLE, 0);
		signal(SIGFPE, give_up);
		signal(SIGSEGV, give_up);
		setrlimit(RLIMIT_CPU, &limit);
		pretty = parse(format, strings, word_bits);
		is_parsed = pretty;
		pretty_free(pretty);
		if (write(verdict[1], &is_parsed, sizeof(is_parsed)) < 0)
			_exit(1);
		_exit(0);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	if (read(verdict[0], &is_parsed, sizeof(is_parsed)) < 0)
		is_parsed = false;
	close(verdict[0]);
	close(verdict[1]);
	return is_parsed;
}

struct pretty *pretty_create(const char *format, const char *strings,
			     unsigned int word_bits)
{
	return can_parse(format, strings, word_bits) ?
		       parse(format, strings, word_bits) :
		       NULL;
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

	/* A string may lack its NUL, and a cast may read past an array. */
	pretty->record.size = 0;
	buf_add(&pretty->record, raw->data, raw->size);
	buf_fill(&pretty->record, 0, 256);
	record.data = memcpy(pretty->record.data, &id, sizeof(id));
	if (pretty->event->flags & TEP_EVENT_FL_FAILED ||
	    !pretty_is_safe(pretty->event, &record) ||
	    tep_data_type(pretty->library, &record) != pretty->event->id)
		return NULL;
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
