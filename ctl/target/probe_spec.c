// SPDX-License-Identifier: GPL-2.0
/* Compiles a command's expressions for each match, and describes the result to views. */
#include <stdio.h>

#include "expr/place.h"
#include "target/probe_spec.h"
#include "target/tracefs.h"
#include "record/record.h"
#include "util/error.h"

struct draft {
	struct source source;
	struct buf record; /* a struct rec_source */
};

static void free_source(struct source *source)
{
	buf_free(&source->filter);
	buf_free(&source->values);
	buf_free(&source->entry);
	buf_free(&source->constants);
}

static int add_argument(struct draft *draft, const char *argument,
			struct names *names)
{
	const char *equals = strchr(argument, '=');
	const char *text = equals ? equals + 1 : argument;
	int err = expr_value("arg", text, names, &draft->source.values,
			     &draft->record);

	buf_add(&draft->record, argument,
		strcspn(argument, equals ? "=" : ":"));
	buf_add_char(&draft->record, '\0');
	((struct rec_source *)draft->record.data)->nr_values++;
	return err;
}

static bool takes_retval(const struct probe_spec *probe_spec)
{
	const char *const *argument;

	buf_for_each(argument, &probe_spec->arguments) {
		if (strstr(*argument, RESULT_NAME))
			return true;
	}
	return false;
}

/* Whether an event at a return gets the result without asking. */
static bool shows_result(const struct probe_spec *probe_spec,
			 struct place *place)
{
	return probe_spec->describes && !probe_spec->only_counts &&
	       !takes_retval(probe_spec) &&
	       place_type(place, RESULT_NAME).kind != WORD_VOID;
}

/* The record has been begun. */
static int compile(const struct probe_spec *probe_spec, struct draft *draft,
		   struct names *names, bool has_result)
{
	struct source *source = &draft->source;
	const char *const *argument;
	int err = 0;

	if (probe_spec->filter)
		err = expr_test("filter", probe_spec->filter, names,
				STK_OP_REJECT, &source->filter,
				&source->constants);
	if (!err && probe_spec->stack_if)
		err = expr_test("stack-if", probe_spec->stack_if, names,
				STK_OP_NO_STACK, &source->values,
				&source->constants);
	if (!err && has_result)
		err = add_argument(draft, RESULT_NAME, names);
	buf_for_each(argument, &probe_spec->arguments) {
		if (!err)
			err = add_argument(draft, *argument, names);
	}
	if (!err && ((struct rec_source *)draft->record.data)->nr_values >
			    STK_MAX_VALUES)
		return fail_usage(
			"an event has at most %d values; give fewer --arg",
			STK_MAX_VALUES);
	return err;
}

static void begin_record(struct buf *record, const char *name,
			 const char *format)
{
	buf_fill(record, 0, sizeof(struct rec_source));
	buf_add(record, name, strlen(name) + 1);
	buf_add(record, format, strlen(format) + 1);
}

int probe_spec_check(const struct probe_spec *probe_spec)
{
	struct draft draft = {};
	int err;

	begin_record(&draft.record, "", "");
	err = compile(probe_spec, &draft, NULL, false);
	free_source(&draft.source);
	buf_free(&draft.record);
	return err;
}

static void add_record(struct probe_spec *probe_spec,
		       const struct stk_header *record)
{
	buf_add(&probe_spec->records, record, record->size);
	buf_add(&probe_spec->unkept, record, record->size);
}

/* Some tracepoints record only the address of a constant string. */
static void add_strings(struct probe_spec *probe_spec, const char *format)
{
	struct buf __free(buf) text = {}, record = {};

	if (probe_spec->has_strings || !strstr(format, "char * ") ||
	    !strstr(format, "%s"))
		return;
	probe_spec->has_strings = true;
	if (!tracefs_read(&text, "printk_formats")) {
		buf_extend(&record, sizeof(struct stk_header));
		buf_add(&record, buf_str(&text), text.size + 1);
		add_record(probe_spec, record_seal(&record, REC_STRINGS));
	}
}

/* Functions that take their values in the same way share a source. */
static const struct source *keep(struct probe_spec *probe_spec,
				 struct draft *draft, u16 flags)
{
	const struct buf *parts[] = { &draft->record, &draft->source.filter,
				      &draft->source.values,
				      &draft->source.entry,
				      &draft->source.constants };
	struct rec_source *record;
	struct source *source;
	struct buf __free(buf) key = {};
	size_t i;

	record = (void *)record_seal(&draft->record, REC_SOURCE);
	record->header.flags = flags;
	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		buf_add(&key, &parts[i]->size, sizeof(parts[i]->size));
		buf_add(&key, parts[i]->data, parts[i]->size);
	}
	source = map_get(&probe_spec->sources, key.data, key.size,
			 sizeof(*source));
	if (source->id)
		return source;

	*source = draft->source;
	draft->source = (struct source){};
	snprintf(source->name, sizeof(source->name), "%s", record->text);
	source->id = record->id = map_count(&probe_spec->sources);
	if (probe_spec->describes)
		add_record(probe_spec, &record->header);
	return source;
}

static int give_reason(struct probe_spec *probe_spec, struct match *match)
{
	const char *message = error_message();

	match->reason = map_key(
		map_get(&probe_spec->reasons, message, strlen(message), 0));
	return 0;
}

/* Each kind once, for the first match that has it. */
static void admit_guesses(struct probe_spec *probe_spec,
			  const struct place *place, const struct match *match)
{
	if (place->names.has_guess && !probe_spec->has_guessed)
		notice("the types of %s are unknown, so :s64 is taken on trust; an int needs :s32",
		       match->name);
	if (place->reads_clone && !probe_spec->has_read_clone)
		notice("%s is a clone, whose $argN may not be the source's parameters; with DWARF, use their names",
		       match->name);
	probe_spec->has_guessed |= place->names.has_guess;
	probe_spec->has_read_clone |= place->reads_clone;
}

/* Tells the module how a root fails, or refuses one that can't. */
static void test_result(struct probe_spec *probe_spec, struct match *match)
{
	const struct spot spot = { .function = match->name,
				   .module = record_module(match->name),
				   .address = match->address,
				   .is_return = true };
	struct word_type type = {};
	struct buf __free(buf) spelling = {};

	if (debug_type(probe_spec->debug, &spot, RESULT_NAME, &type,
		       &spelling)) {
		if (!probe_spec->has_guessed)
			notice("--failing guesses that %s fails with -4095 to -1, as its type is unknown: %s",
			       match->name, error_message());
		probe_spec->has_guessed = true;
	} else if (word_holds_errors(type)) {
		match->hook_flags |= type.size == sizeof(int) ?
					     STK_HOOK_F_RESULT_INT :
					     STK_HOOK_F_RESULT_LONG;
	} else {
		error_set(
			"it returns %s, which holds no error code; leave out --failing, or trace a caller",
			buf_str(&spelling));
		give_reason(probe_spec, match);
	}
}

int probe_spec_compile(struct probe_spec *probe_spec,
		       const struct target *target, struct match *match,
		       const struct source **source)
{
	bool is_kernel = !target->file && !target->is_counter,
	     is_return = target->kind == STK_HOOK_RETURN;
	const char *format = match && match->format ? match->format : "";
	struct draft draft = {};
	struct buf __free(buf) name = {};
	struct place place;
	int err;

	if (probe_spec->failing && match && target->kind == STK_HOOK_ENTRY)
		test_result(probe_spec, match);
	*source = probe_spec->same_for == target->text ? probe_spec->same :
							 NULL;
	if (*source || !(probe_spec->filter || probe_spec->describes) ||
	    (probe_spec->has_roots && target->kind != STK_HOOK_ENTRY))
		return 0;

	place_init(&place, target, match, probe_spec->debug,
		   probe_spec->kernel_word);
	place.names.entry = &draft.source.entry;
	place.names.is_root = probe_spec->has_roots;
	if (match && !is_kernel && probe_spec->only_counts)
		target_label(target, match, &name);
	else if (match && !is_kernel)
		buf_add_str(&name, match->name);
	begin_record(&draft.record, buf_str(&name),
		     probe_spec->only_counts ? "" : format);
	err = compile(probe_spec, &draft, &place.names,
		      is_return && shows_result(probe_spec, &place));
	if (err && place.lacks_module)
		err = ERR_FAILED;
	if (!err && match)
		admit_guesses(probe_spec, &place, match);
	if (!err && probe_spec->describes && !probe_spec->only_counts)
		add_strings(probe_spec, format);
	if (!err)
		*source = keep(probe_spec, &draft,
			       (is_return ? SOURCE_RETURN : 0) |
				       (target->offset || target->line ?
						SOURCE_OFFSET :
						0));
	if (!err && is_kernel && match && !place.is_particular) {
		probe_spec->same_for = target->text;
		probe_spec->same = *source;
	}
	place_free(&place);
	free_source(&draft.source);
	buf_free(&draft.record);
	return err && match && !target->is_exact && place.is_particular ?
		       give_reason(probe_spec, match) :
		       err;
}

void probe_spec_free(struct probe_spec *probe_spec)
{
	size_t i;

	for (i = 0; i < map_count(&probe_spec->sources); i++)
		free_source(map_at(&probe_spec->sources, i));
	map_free(&probe_spec->sources);
	map_free(&probe_spec->reasons);
	buf_free(&probe_spec->arguments);
	buf_free(&probe_spec->records);
	buf_free(&probe_spec->unkept);
}
