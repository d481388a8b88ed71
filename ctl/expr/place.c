// SPDX-License-Identifier: GPL-2.0
/* Looks a name up among registers, a tracepoint's fields, the task's own, and debug info. */
#include <sys/utsname.h>

#include "expr/global.h"
#include "expr/place.h"
#include "record/fields.h"
#include "record/record.h"
#include "util/error.h"
#include "util/parse.h"

#define MAX_ARGUMENTS 32

static const char *name_of(const struct place *place)
{
	return place->target->is_counter ? place->match->name :
					   place->target->text;
}

static u32 offset_of(const struct place *place)
{
	return place->target->offset +
	       (place->match ? place->match->offset : 0);
}

static bool has_return(const struct place *place)
{
	return place->names.is_root || place->target->kind == STK_HOOK_RETURN;
}

/* Where @path is read: all but the result at the entry. */
static struct spot spot_of(const struct place *place, const char *path)
{
	const struct match *match = place->match;

	return (struct spot){ .function = match->name,
			      .module = record_module(match->name),
			      .address = match->address,
			      .offset = offset_of(place),
			      .is_return = has_return(place) &&
					   !strncmp(path, RESULT_NAME,
						    strlen(RESULT_NAME)) };
}

struct word_type place_type(struct place *place, const char *name)
{
	struct word_type type = {};
	struct spot spot;

	if (place->target->file || !place->match)
		return type;
	place->is_particular = true;
	spot = spot_of(place, name);
	debug_type(place->debug, &spot, name, &type, NULL);
	return type;
}

static int take_register(struct place *place, const char *name,
			 struct stk_op op, struct operand *operand)
{
	struct word_type type = place_type(place, name);
	struct value *value = &operand->value;

	if (type.kind == WORD_VOID)
		return fail("%s is void, so it has no %s", place->match->name,
			    name);
	/* The compiler may have dropped or split any of a clone's parameters. */
	place->reads_clone |= !type.kind && op.code == STK_OP_ARGUMENT &&
			      !place->target->file && place->match &&
			      strchr(place->match->name, '.');
	operand->is_register = true;
	operand->is_result = op.code == STK_OP_RETVAL;
	operand->is_early = has_return(place) && !operand->is_result;
	operand->is_of_pattern = !place->target->is_exact;
	operand->is_untyped = !type.kind;
	value->size = type.size ?: place->names.word;
	if (type.kind == WORD_SIGNED)
		value->kind = VALUE_SIGNED;
	else if (type.kind == WORD_UNSIGNED || type.kind == WORD_ULONG)
		value->kind = VALUE_UNSIGNED;

	ops_add(&value->ops, op);
	if (type.kind)
		ops_cut(&value->ops, type.size, value->kind == VALUE_SIGNED);
	return 0;
}

/* Beyond these, ARM's arguments are on a stack whose layout a hook in the kernel can't know. */
static unsigned int count_arguments(const struct place *place)
{
	struct utsname names = {};

	uname(&names);
	if (place->target->file || (strncmp(names.machine, "arm", 3) &&
				    strncmp(names.machine, "aarch64", 7)))
		return MAX_ARGUMENTS;
	return place->names.word == sizeof(u64) ? 8 : 4;
}

static int find_argument(struct place *place, const char *path,
			 struct operand *operand)
{
	const struct target *target = place->target;
	u64 number;

	if (!parse_number(path + strlen("$arg"), &number) || !number ||
	    number > count_arguments(place))
		return fail_usage(
			"there is no %s; arguments go from $arg1 to $arg%u here",
			path, count_arguments(place));
	if (target->is_counter || target->is_usdt)
		return fail_usage("%s is no function, and has no %s%s",
				  name_of(place), path,
				  place->fields.size ? "; name a field" : "");
	if ((target->kind == STK_HOOK_RETURN && target->file) ||
	    offset_of(place))
		return fail_usage(
			"%s is gone by the time of %s; trace the function's entry",
			path, name_of(place));
	return take_register(place, path,
			     (struct stk_op){ .code = STK_OP_ARGUMENT,
					      .value = number - 1 },
			     operand);
}

static bool is_one_of(const char *path, const char *a, const char *b,
		      const char *c)
{
	return !strcmp(path, a) || !strcmp(path, b) || !strcmp(path, c);
}

/* By ftrace's names. */
static bool find_of_task(const char *path, struct operand *operand)
{
	struct stk_op op = {};

	if (is_one_of(path, "comm", "COMM", "$comm"))
		op.code = STK_OP_COMM;
	else if (is_one_of(path, "cpu", "CPU", "common_cpu"))
		op.code = STK_OP_CPU;
	else if (!strcmp(path, "common_pid"))
		op.code = STK_OP_TID;
	else
		return false;
	ops_add(&operand->value.ops, op);
	operand->value.kind = op.code == STK_OP_COMM ? VALUE_STRING :
						       VALUE_UNSIGNED;
	return true;
}

static int take_number(const struct field *field, u32 offset, u32 size,
		       struct value *value)
{
	ops_add(&value->ops, (struct stk_op){ .code = STK_OP_FIELD,
					      .size = size,
					      .value = offset });
	if (field->kind == FIELD_STRING_POINTER) {
		value->kind = VALUE_STRING;
		return 0;
	}
	value->size = size;
	if (field->kind != FIELD_POINTER)
		value->kind = field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
	if (value->kind == VALUE_SIGNED)
		ops_cut(&value->ops, size, true);
	return 0;
}

static int take_element(const struct field *field, const char *rest,
			struct value *value)
{
	u32 size = field->count ? field->size / field->count : 0;
	char *end;
	u64 index = strtoull(rest + 1, &end, 0);

	if (field->place || !size || size > sizeof(u64) || size & (size - 1))
		return fail(
			"the elements of %s have no fixed place, or are no numbers; use another field",
			field->name);
	if (*rest != '[' || strcmp(end, "]") || index >= field->count)
		return fail("%s has %u elements; name one, as in %s[0]",
			    field->name, field->count, field->name);
	return take_number(field, field->offset + index * size, size, value);
}

static int take_field(const struct field *field, const char *rest,
		      struct value *value)
{
	struct stk_op op = { .code = STK_OP_FIELD_DYNAMIC,
			     .value = field->offset };

	if (field->kind == FIELD_ARRAY ||
	    (field->kind == FIELD_STRING && *rest))
		return take_element(field, *rest ? rest : "-", value);
	if (*rest)
		return fail(
			"the field %s has no members; if it is a pointer, use +OFFSET(%s)",
			field->name, field->name);
	if (field->kind != FIELD_STRING)
		return take_number(field, field->offset, field->size, value);

	if (field->place == FIELD_IN_PLACE) {
		op.code = STK_OP_FIELD_STRING;
		op.size = field->size;
	}
	op.flags = field->place == FIELD_REL_LOC ? STK_OP_F_RELATIVE : 0;
	ops_add(&value->ops, op);
	value->kind = VALUE_STRING;
	return 0;
}

static const char *module_of(const struct place *place)
{
	return place->match &&
			       (!place->target->is_counter ||
				place->target->watchpoint.is_set) &&
			       !place->target->file ?
		       record_module(place->match->name) :
		       "";
}

static int cast(struct names *names, const struct cast *type,
		struct value *value)
{
	struct place *place = container_of(names, struct place, names);

	if (place->target->file)
		return fail(
			"types such as '%s' work only in the kernel; use offsets",
			type->name);
	place->is_particular = true;
	return debug_cast(place->debug, module_of(place), type, value);
}

static int constant(struct names *names, const char *name, u64 *value)
{
	struct place *place = container_of(names, struct place, names);
	int err;

	if (place->target->file)
		return fail(
			"expected a number or an error; enums work only in the kernel");
	place->is_particular = true;
	err = debug_constant(place->debug, module_of(place), name, value);
	place->lacks_module |= err && !place->match;
	return err;
}

static int find_current(struct place *place, const char *path,
			struct value *value)
{
	const struct cast task = { CAST_STRUCT,
				   "task_struct",
				   .pointers = 1,
				   .word = place->kernel_word,
				   .text = path,
				   .members = path + strlen("current"),
				   .end = path + strlen(path) };

	ops_add(&value->ops, (struct stk_op){ .code = STK_OP_CURRENT });
	value->size = task.word;
	return *task.members ? debug_cast(place->debug, "", &task, value) : 0;
}

/* For a name that is none of the place's own. If it is none of these either, the error stays. */
static int find_elsewhere(struct place *place, const char *path,
			  struct operand *operand)
{
	char *message __free(pointer) = xstrdup(error_message());
	struct spot spot = { .module = module_of(place) };
	int err;

	operand->value = (struct value){ .wanted = operand->value.wanted };
	if (find_of_task(path, operand))
		return 0;
	if (strcspn(path, "-.[") == strlen("current") &&
	    !strncmp(path, "current", strlen("current")))
		return find_current(place, path, &operand->value);
	if (!strcmp(path, "jiffies") && !operand->value.wanted) {
		ops_add(&operand->value.ops,
			(struct stk_op){ .code = STK_OP_JIFFIES });
		operand->value.kind = VALUE_UNSIGNED;
		operand->value.size = place->kernel_word;
		return 0;
	}
	if (!place->match || place->target->file || *path == '$')
		return ERR_FAILED;
	if (!place->target->is_counter)
		spot = spot_of(place, path);
	err = global_find(place->debug, &spot, place->kernel_word, path,
			  operand);
	if (err && !operand->value.is_declared)
		return fail("%s", message);
	return err;
}

static int find_field(struct place *place, const char *path,
		      struct operand *operand)
{
	size_t length = strcspn(path, "-.[");
	const struct field *field;
	struct buf __free(buf) others = {};

	buf_for_each(field, &place->fields) {
		/* The record has the id of the initial namespace. */
		if (length == strlen(field->name) &&
		    !strncmp(path, field->name, length) &&
		    strcmp(field->name, "common_pid"))
			return take_field(field, path + length,
					  &operand->value);
	}
	buf_for_each(field, &place->fields) {
		if (!field->is_common)
			buf_printf(&others, "%s, ", field->name);
	}
	error_set("%s has no field '%s'; it has %scomm, cpu and common_pid",
		  name_of(place), path, buf_str(&others));
	return find_elsewhere(place, path, operand);
}

static int find_variable(const struct place *place, const char *path,
			 struct operand *operand)
{
	struct spot spot;
	int err;

	if (place->target->file)
		return fail(
			"names such as '%s' work only in the kernel; use $argN and offsets",
			path);
	if (!place->match)
		return fail(
			"'%s' has no meaning until the module is loaded; use $argN and offsets",
			path);
	spot = spot_of(place, path);
	err = debug_value(place->debug, &spot, path, &operand->value);
	if (!err)
		operand->is_early = has_return(place) && !spot.is_return;
	return err;
}

static int find_duration(const struct place *place, struct operand *operand)
{
	if (!has_return(place) || place->target->file)
		return fail_usage(
			"%s has no $duration; put r: before a function of the kernel",
			name_of(place));
	ops_add(&operand->value.ops,
		(struct stk_op){ .code = STK_OP_DURATION });
	operand->value.kind = VALUE_UNSIGNED;
	operand->value.size = sizeof(u64);
	operand->is_time = true;
	operand->is_early = false;
	return 0;
}

static int find_any(struct place *place, const char *path,
		    struct operand *operand)
{
	bool is_plain = !strpbrk(path, "-.["),
	     is_counter = place->target->is_counter;

	if (is_plain && !strncmp(path, "$arg", strlen("$arg")))
		return find_argument(place, path, operand);
	if (!strcmp(path, "$duration"))
		return find_duration(place, operand);
	if (!strcmp(path, "$retval")) {
		if (!has_return(place))
			return fail_usage(
				"%s has no $retval; put r: before a function",
				name_of(place));
		return take_register(place, path,
				     (struct stk_op){ .code = STK_OP_RETVAL },
				     operand);
	}
	/* A parameter may be called cpu or comm, and then that is meant. */
	if (!is_counter && strcmp(path, "cpu") && strcmp(path, "comm") &&
	    find_of_task(path, operand))
		return 0;

	place->is_particular = true;
	if (is_counter)
		return find_field(place, path, operand);
	if (!find_variable(place, path, operand))
		return 0;
	if (operand->value.is_declared)
		return ERR_FAILED;
	return find_elsewhere(place, path, operand);
}

static int find(struct names *names, const char *path, struct operand *operand)
{
	const struct value *value = &operand->value;
	int err;

	operand->is_early = names->is_root;
	err = find_any(container_of(names, struct place, names), path, operand);
	/* Only what has been found by its type, or in kallsyms, has heeded that. */
	if (!err && value->wanted == WANT_ADDRESS && !value->is_declared &&
	    !strstr(path, "->"))
		return fail_usage("'%s' has no address; leave out the &", path);
	return err;
}

void place_init(struct place *place, const struct target *target,
		const struct match *match, struct debug *debug,
		unsigned int kernel_word)
{
	*place = (struct place){
		.names = { find, cast, constant,
			   .word = target->file ? sizeof(long) : kernel_word },
		.kernel_word = kernel_word,
		.target = target,
		.match = match,
		.debug = debug,
	};
	if (match && match->format)
		fields_parse(match->format, &place->fields);
}

void place_free(struct place *place)
{
	buf_free(&place->fields);
}
