// SPDX-License-Identifier: GPL-2.0
/* Compiles a command's expressions for each match, and describes the result to views. */

#include "expr/place.h"
#include "kernel/recipe.h"
#include "kernel/tracefs.h"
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
	buf_free(&source->constants);
}

static int add_argument(struct draft *draft, const char *argument,
			struct names *names)
{
	const char *equals = strchr(argument, '=');
	const char *text = equals ? equals + 1 : argument;
	enum value_kind kind;
	int err = expr_value("arg", text, names, &draft->source.values, &kind);

	buf_add_char(&draft->record, VALUE_LETTERS[kind]);
	buf_add(&draft->record, argument,
		strcspn(argument, equals ? "=" : ":"));
	buf_add_char(&draft->record, '\0');
	((struct rec_source *)draft->record.data)->nr_values++;
	return err;
}

static bool takes_retval(const struct recipe *recipe)
{
	const char *const *argument;

	buf_for_each(argument, &recipe->arguments) {
		if (strstr(*argument, RESULT_NAME))
			return true;
	}
	return false;
}

/* Whether an event at a return gets the result without asking. */
static bool shows_result(const struct recipe *recipe, struct place *place)
{
	return recipe->describes && !recipe->only_counts &&
	       !takes_retval(recipe) &&
	       place_type(place, RESULT_NAME).kind != WORD_VOID;
}

/* The record has been begun. */
static int compile(const struct recipe *recipe, struct draft *draft,
		   struct names *names, bool has_result)
{
	struct source *source = &draft->source;
	const char *const *argument;
	int err = 0;

	if (recipe->filter)
		err = expr_test("filter", recipe->filter, names, STK_OP_REJECT,
				&source->filter, &source->constants);
	if (!err && recipe->stack_if)
		err = expr_test("stack-if", recipe->stack_if, names,
				STK_OP_NO_STACK, &source->values,
				&source->constants);
	if (!err && has_result)
		err = add_argument(draft, RESULT_NAME, names);
	buf_for_each(argument, &recipe->arguments)
		err = err ?: add_argument(draft, *argument, names);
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

int recipe_check(const struct recipe *recipe)
{
	struct draft draft = {};
	int err;

	begin_record(&draft.record, "", "");
	err = compile(recipe, &draft, NULL, false);
	free_source(&draft.source);
	buf_free(&draft.record);
	return err;
}

/* Some tracepoints record only the address of a constant string. */
static void add_strings(struct recipe *recipe, const char *format)
{
	struct buf text = {}, record = {};

	if (recipe->has_strings || !strstr(format, "char * ") ||
	    !strstr(format, "%s"))
		return;
	recipe->has_strings = true;
	if (!tracefs_read(&text, "printk_formats")) {
		buf_extend(&record, sizeof(struct stk_header));
		buf_add(&record, buf_str(&text), text.size + 1);
		record_seal(&record, REC_STRINGS);
		buf_add(&recipe->records, record.data, record.size);
	}
	buf_free(&record);
	buf_free(&text);
}

/* Functions that take their values in the same way share a source. */
static const struct source *keep(struct recipe *recipe, struct draft *draft,
				 u16 flags)
{
	const struct buf *parts[] = { &draft->record, &draft->source.filter,
				      &draft->source.values,
				      &draft->source.constants };
	struct rec_source *record;
	struct source *source;
	struct buf key = {};
	size_t i;

	record_seal(&draft->record, REC_SOURCE);
	record = (void *)draft->record.data;
	record->header.flags = flags;
	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		buf_add(&key, &parts[i]->size, sizeof(parts[i]->size));
		buf_add(&key, parts[i]->data, parts[i]->size);
	}
	source = map_get(&recipe->sources, key.data, key.size, sizeof(*source));
	buf_free(&key);
	if (source->id)
		return source;

	*source = draft->source;
	draft->source = (struct source){};
	source->id = record->id = map_count(&recipe->sources);
	if (recipe->describes)
		buf_add(&recipe->records, record, record->header.size);
	return source;
}

static int give_reason(struct recipe *recipe, struct match *match)
{
	const char *message = error_message();

	match->reason =
		map_key(map_get(&recipe->reasons, message, strlen(message), 0));
	return 0;
}

/* Each kind once, for the first match that has it. */
static void admit_guesses(struct recipe *recipe, const struct place *place,
			  const struct match *match)
{
	if (place->names.has_guess && !recipe->has_guessed)
		notice("the types of %s are unknown, so :s64 is taken on trust; an int needs :s32",
		       match->name);
	if (place->reads_clone && !recipe->has_read_clone)
		notice("%s is a clone, whose $argN may not be the source's parameters; with DWARF, use their names",
		       match->name);
	recipe->has_guessed |= place->names.has_guess;
	recipe->has_read_clone |= place->reads_clone;
}

/* Tells the module how a root fails, or refuses one that can't. */
static void test_result(struct recipe *recipe, struct match *match)
{
	const struct spot spot = { .function = match->name,
				   .module = record_module(match->name),
				   .address = match->address,
				   .is_return = true };
	struct word_type type = {};
	struct buf spelling = {};

	if (debug_type(recipe->debug, &spot, RESULT_NAME, &type, &spelling)) {
		if (!recipe->has_guessed)
			notice("--failing guesses that %s fails with -4095 to -1, as its type is unknown: %s",
			       match->name, error_message());
		recipe->has_guessed = true;
	} else if (word_holds_errors(type)) {
		match->hook_flags |= type.size == sizeof(int) ?
					     STK_HOOK_F_RESULT_INT :
					     STK_HOOK_F_RESULT_LONG;
	} else {
		error_set(
			"it returns %s, which holds no error code; leave out --failing, or trace a caller",
			buf_str(&spelling));
		give_reason(recipe, match);
	}
	buf_free(&spelling);
}

int recipe_compile(struct recipe *recipe, const struct target *target,
		   struct match *match, const struct source **source)
{
	bool is_kernel = !target->file && !target->is_counter,
	     is_return = target->kind == STK_HOOK_RETURN;
	const char *format = match && match->format ? match->format : "";
	struct draft draft = {};
	struct buf name = {};
	struct place place;
	int err;

	if (recipe->failing && match && target->kind == STK_HOOK_ENTRY)
		test_result(recipe, match);
	*source = recipe->same_for == target->text ? recipe->same : NULL;
	if (*source || !(recipe->filter || recipe->describes))
		return 0;

	place_init(&place, target, match, recipe->debug, recipe->kernel_word);
	if (match && !is_kernel && recipe->only_counts)
		target_label(target, match, &name);
	else if (match && !is_kernel)
		buf_add_str(&name, match->name);
	begin_record(&draft.record, buf_str(&name),
		     recipe->only_counts ? "" : format);
	buf_free(&name);
	err = compile(recipe, &draft, &place.names,
		      is_return && shows_result(recipe, &place));
	if (!err && match)
		admit_guesses(recipe, &place, match);
	if (!err && recipe->describes && !recipe->only_counts)
		add_strings(recipe, format);
	if (!err)
		*source = keep(recipe, &draft,
			       (is_return ? SOURCE_RETURN : 0) |
				       (target->offset || target->line ?
						SOURCE_OFFSET :
						0));
	if (!err && is_kernel && match && !place.is_particular) {
		recipe->same_for = target->text;
		recipe->same = *source;
	}
	place_free(&place);
	free_source(&draft.source);
	buf_free(&draft.record);
	return err && match && !target->is_exact && place.is_particular ?
		       give_reason(recipe, match) :
		       err;
}

void source_put(const struct source *source, struct netlink *nl)
{
	struct nlattr *nest;

	if (!source)
		return;
	nest = request_nest(nl, STK_A_SOURCE);
	request_put_u32(nl, STK_SOURCE_A_ID, source->id);
	if (source->filter.size)
		request_put(nl, STK_SOURCE_A_FILTER, source->filter.data,
			    source->filter.size);
	if (source->values.size)
		request_put(nl, STK_SOURCE_A_VALUES, source->values.data,
			    source->values.size);
	if (source->constants.size)
		request_put(nl, STK_SOURCE_A_CONSTANTS, source->constants.data,
			    source->constants.size);
	request_end_nest(nl, nest);
}

void recipe_free(struct recipe *recipe)
{
	size_t i;

	for (i = 0; i < map_count(&recipe->sources); i++)
		free_source(map_at(&recipe->sources, i));
	map_free(&recipe->sources);
	map_free(&recipe->reasons);
	buf_free(&recipe->arguments);
	buf_free(&recipe->records);
}
