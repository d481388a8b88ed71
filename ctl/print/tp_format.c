// SPDX-License-Identifier: GPL-2.0
/* Prints a tracepoint's record as the kernel would, with libtraceevent. */
#include <byteswap.h>
#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "print/tp_check.h"
#include "print/tp_format.h"
#include "record/fields.h"
#include "record/swap.h"
#include "util/trial.h"

#define PARSE_CPU_SECONDS 2
#define SIZEOF "sizeof"
#define RECORD "REC->"

/* Each has a library of its own, since the ids of merged or later events may collide. */
struct tp_format {
	struct tep_handle *library;
	struct tep_event *event;
	struct trace_seq text;
	struct buf record;
	struct symtab *symbols;
	u32 epoch;
	bool needs_our_order;
};

struct parse_request {
	const char *format, *strings;
	unsigned int word_bits;
};

static char *find_function(void *context, unsigned long long *address,
			   char **module)
{
	const struct tp_format *tp_format = context;
	const struct frame *frame = symtab_frame(tp_format->symbols, *address,
						 false, tp_format->epoch);

	if (!frame->size)
		return NULL;
	*address -= frame->offset;
	*module = *frame->function->module ? (char *)frame->function->module :
					     NULL;
	return (char *)frame->function->name;
}

/*
 * Takes lines such as 0xffffffff82000000 : "text". The library cuts a quote and then "\n" off
 * the end, also off a text that is shorter than those. So each gets both.
 */
static void add_strings(struct tep_handle *library, const char *lines)
{
	struct buf __free(buf) text = {};
	const char *end;

	for (; *lines; lines = end + !!*end) {
		const char *quote;
		size_t length;

		end = strchrnul(lines, '\n');
		quote = memchr(lines, '"', end - lines);
		if (!quote || !isdigit((u8)*lines))
			continue;
		length = end - quote;
		length -= length > 1 && end[-1] == '"';
		if (length > 2 && !strncmp(quote + length - 2, "\\n", 2))
			length -= 2;
		text.size = 0;
		buf_add(&text, quote, length);
		buf_add_str(&text, "\\n\"");
		tep_register_print_string(library, buf_str(&text),
					  strtoull(lines, NULL, 16));
	}
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !memcmp(text, word, length);
}

/* The size of a type or a field, from the @length bytes of its @name; or 0. */
static u32 size_of(const char *name, size_t length, const struct buf *fields,
		   unsigned int word_bits)
{
	const struct {
		const char *name;
		u32 size;
	} types[] = {
		{ "u8", 1 },
		{ "u16", 2 },
		{ "u32", 4 },
		{ "u64", 8 },
		{ "int", 4 },
		{ "unsigned", 4 },
		{ "unsigned int", 4 },
		{ "long", word_bits / 8 },
		{ "unsigned long", word_bits / 8 },
	};
	const struct field *field;
	size_t i;

	if (!strncmp(name, RECORD, strlen(RECORD))) {
		buf_for_each(field, fields) {
			if (is_word(name + strlen(RECORD),
				    length - strlen(RECORD), field->name))
				return field->place ? 0 : field->size;
		}
	}
	for (i = 0; i < ARRAY_SIZE(types); i++) {
		if (is_word(name, length, types[i].name))
			return types[i].size;
	}
	return 0;
}

/*
 * Copies @format with a number for each sizeof, or fails. Some libraries use a token after
 * freeing it there, or free it twice, and a child may well survive that.
 */
static bool replace_sizeofs(struct buf *to, const char *format,
			    unsigned int word_bits)
{
	/* The length of an array may have any, and comes before the first quote. */
	const char *at = strchrnul(format, '"');
	struct buf __free(buf) fields = {};

	fields_parse(format, &fields);
	while ((at = strstr(at, SIZEOF))) {
		const char *start = at, *end;
		u32 size;

		at += strlen(SIZEOF);
		if (isalnum((u8)*at) || *at == '_')
			continue;
		end = *at == '(' ? strchr(at, ')') : NULL;
		size = end ? size_of(at + 1, end - at - 1, &fields, word_bits) :
			     0;
		if (!size)
			break;
		buf_add(to, format, start - format);
		buf_printf(to, " %u ", size);
		format = at = end + 1;
	}
	buf_add_str(to, format);
	return !at;
}

/* Of C's operators, the higher the looser; or 0. Sets *@length to that of the token. */
static int rank_of(const char *token, size_t *length)
{
	static const struct {
		const char *text;
		int rank;
	} operators[] = {
		{ "->", 0 },  { "<<", 4 }, { ">>", 4 }, { "<=", 5 },
		{ ">=", 5 },  { "==", 6 }, { "!=", 6 }, { "&&", 10 },
		{ "||", 11 }, { "!", 1 },  { "~", 1 },	{ "*", 2 },
		{ "/", 2 },   { "%", 2 },  { "+", 3 },	{ "-", 3 },
		{ "<", 5 },   { ">", 5 },  { "&", 7 },	{ "^", 8 },
		{ "|", 9 },   { "?", 12 },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(operators); i++) {
		*length = strlen(operators[i].text);
		if (!strncmp(token, operators[i].text, *length))
			return operators[i].rank;
	}
	*length = 1;
	if (*token == '"' || *token == '\'') {
		while (token[*length] && token[*length] != *token)
			*length += 1 + (token[*length] == '\\' &&
					token[*length + 1]);
		*length += !!token[*length];
	}
	return 0;
}

/* The loosest operator right inside the parentheses at @at. */
static int rank_of_group(const char *at)
{
	int depth = 0, loosest = 0;
	size_t length;

	do {
		int rank = rank_of(at, &length);

		depth += (*at == '(') - (*at == ')');
		if (depth == 1 && rank > loosest)
			loosest = rank;
		at += length;
	} while (depth && *at);
	return loosest;
}

/* Some libraries take "a / (b - 2)" for "a / b - 2". A cast keeps the group together. */
static void guard_groups(struct buf *to, const char *format)
{
	const char *at = strchrnul(format, '"');
	int before = 0;
	size_t length;

	buf_add(to, format, at - format);
	for (; *at; at += length) {
		int rank = rank_of(at, &length);

		if (*at == '(' && before && rank_of_group(at) > before)
			buf_add_str(to, "(" WIDEST_TYPE ")");
		buf_add(to, at, length);
		if (*at != ' ')
			before = rank;
	}
}

static bool parse_format(struct tp_format *tp_format, const char *format,
			 unsigned int word_bits)
{
	struct buf __free(buf) sized = {}, text = {};
	bool is_parsed = replace_sizeofs(&sized, format, word_bits);

	guard_groups(&text, buf_str(&sized));
	return is_parsed &&
	       !tep_parse_format(tp_format->library, &tp_format->event,
				 buf_str(&text), text.size, "") &&
	       !(tp_format->event->flags & TEP_EVENT_FL_FAILED);
}

struct tp_format *tp_format_parse(const char *format, const char *strings,
				  unsigned int word_bits)
{
	enum tep_endian order = tep_is_bigendian() ? TEP_BIG_ENDIAN :
						     TEP_LITTLE_ENDIAN;
	struct tp_format *tp_format = xzalloc(sizeof(*tp_format));
	struct tep_handle *library = tep_alloc();

	tp_format->library = library;
	/* The library reads arrays and socket addresses without swapping them. */
	tp_format->needs_our_order = strstr(format, "__print_array") ||
				     strstr(format, "%pIS") ||
				     strstr(format, "%piS");
	trace_seq_init(&tp_format->text);
	if (library) {
		tep_set_loglevel(TEP_LOG_NONE);
		tep_set_long_size(library, word_bits / 8);
		tep_set_file_bigendian(library, order);
		tep_set_local_bigendian(library, order);
		tep_set_function_resolver(library, find_function, tp_format);
		if (strstr(format, "char * "))
			add_strings(library, strings);
	}
	if (library && parse_format(tp_format, format, word_bits))
		return tp_format;
	tp_format_free(tp_format);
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
static bool can_parse(const void *data)
{
	const struct rlimit limit = { PARSE_CPU_SECONDS, PARSE_CPU_SECONDS };
	const struct parse_request *request = data;
	struct tp_format *tp_format;

	/* Its death should leave no message, core or line in the kernel's log. */
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGFPE, give_up);
	signal(SIGSEGV, give_up);
	setrlimit(RLIMIT_CPU, &limit);
	tp_format = tp_format_parse(request->format, request->strings,
				    request->word_bits);
	if (!tp_format)
		return false;
	tp_format_free(tp_format);
	return true;
}

struct tp_format *tp_format_create(const char *format, const char *strings,
				   unsigned int word_bits)
{
	const struct parse_request request = { format, strings, word_bits };

	if (trial_run(can_parse, &request) != TRIAL_PASSED)
		return NULL;
	return tp_format_parse(format, strings, word_bits);
}

void tp_format_free(struct tp_format *tp_format)
{
	if (!tp_format)
		return;
	tep_free(tp_format->library);
	trace_seq_destroy(&tp_format->text);
	buf_free(&tp_format->record);
	free(tp_format);
}

const char *tp_format_print(struct tp_format *tp_format,
			    const struct stk_raw *raw, struct symtab *symbols,
			    u32 epoch)
{
	struct trace_seq *text = &tp_format->text;
	struct tep_record record = { .size = raw->size };
	bool is_swapped = raw->header.flags & RAW_SWAPPED;
	u16 id = tp_format->event->id;

	if (is_swapped && tp_format->needs_our_order)
		return NULL;
	if (is_swapped)
		id = bswap_16(id);
	tep_set_file_bigendian(tp_format->library,
			       !!tep_is_bigendian() != is_swapped ?
				       TEP_BIG_ENDIAN :
				       TEP_LITTLE_ENDIAN);

	/* A string may lack its NUL, and a cast may read past an array. */
	tp_format->record.size = 0;
	buf_add(&tp_format->record, raw->data, raw->size);
	buf_fill(&tp_format->record, 0, 256);
	record.data = memcpy(tp_format->record.data, &id, sizeof(id));
	if (tp_format->event->flags & TEP_EVENT_FL_FAILED ||
	    !tp_format_is_safe(tp_format->event, &record) ||
	    tep_data_type(tp_format->library, &record) != tp_format->event->id)
		return NULL;
	tp_format->symbols = symbols;
	tp_format->epoch = epoch;

	trace_seq_reset(text);
	tep_print_event(tp_format->library, text, &record, "%s",
			TEP_PRINT_INFO);
	while (text->len && isspace((u8)text->buffer[text->len - 1]))
		text->len--;
	trace_seq_terminate(text);
	/* Some helpers of the kernel's show only now to be unknown. */
	if (text->state != TRACE_SEQ__GOOD ||
	    tp_format->event->flags & TEP_EVENT_FL_FAILED)
		return NULL;
	return text->buffer;
}
