// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whether libtraceevent may print a record. It goes by the library's own
 * reading of the format, which may differ from ours, and refuses what it can't judge.
 */
#include <ctype.h>
#include <stdlib.h>
#include <stk/record.h>
#include <string.h>

#include "print/tp_check.h"

#define MAX_DEPTH 256
#define DIGITS "0123456789"
/* TEP_PRINT_CPUMASK, which the headers of older libraries lack. */
#define PRINT_CPUMASK (TEP_PRINT_HEX_STR + 1)

struct check {
	struct tep_event *event;
	const u8 *data;
	u64 size;
	unsigned int depth;
};

struct extent {
	u64 start;
	u64 length;
};

static bool is_safe(struct check *check, const struct tep_print_arg *arg);

static bool is_dynamic(const struct tep_format_field *field)
{
	return field && field->flags & TEP_FIELD_IS_DYNAMIC;
}

static struct extent extent_of(const struct check *check,
			       const struct tep_format_field *field)
{
	u32 place;

	if (!is_dynamic(field))
		return (struct extent){ field->offset,
					(u64)field->size ?:
						check->size - field->offset };
	place = tep_read_number(check->event->tep, check->data + field->offset,
				sizeof(place));
	return (struct extent){ (u16)place, place >> 16 };
}

static bool are_inside(const struct check *check,
		       const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		struct extent extent;

		if (field->offset < 0 || field->size < 0 ||
		    (u64)field->offset + field->size > check->size ||
		    strstr(field->type, "__rel_loc") ||
		    (is_dynamic(field) && field->size != sizeof(u32)))
			return false;
		extent = extent_of(check, field);
		if (extent.start + extent.length > check->size)
			return false;
	}
	return true;
}

static const struct tep_format_field *named(const struct check *check,
					    const char *name)
{
	return name ? tep_find_any_field(check->event, name) : NULL;
}

/* NULL unless @arg is a field, taken as the kind that it is. */
static const struct tep_format_field *array_of(const struct check *check,
					       const struct tep_print_arg *arg)
{
	const struct tep_format_field *field;

	if (arg && arg->type == TEP_PRINT_DYNAMIC_ARRAY)
		return is_dynamic(arg->dynarray.field) ? arg->dynarray.field :
							 NULL;
	if (!arg || arg->type != TEP_PRINT_FIELD)
		return NULL;
	field = named(check, arg->field.name);
	return is_dynamic(field) ? NULL : field;
}

static const struct tep_print_arg *uncast(const struct tep_print_arg *arg)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	return arg;
}

static bool operate(const char *op, u64 left, u64 right, u64 *value)
{
	if (!strcmp(op, "+"))
		*value = left + right;
	else if (!strcmp(op, "-"))
		*value = left - right;
	else if (!strcmp(op, "*"))
		*value = left * right;
	else if (!strcmp(op, "/") && right)
		*value = left / right;
	else if (!strcmp(op, "<<") && right < 64)
		*value = left << right;
	else
		return false;
	return true;
}

/* What the library will make of a safe @arg. False if that is not certain. */
static bool evaluate(const struct check *check, const struct tep_print_arg *arg,
		     u64 *value)
{
	const struct tep_format_field *field;
	u64 left, right;

	switch (arg->type) {
	case TEP_PRINT_ATOM:
		*value = strtoull(arg->atom.atom, NULL, 0);
		return isdigit((u8)*arg->atom.atom);
	case TEP_PRINT_FIELD:
		field = named(check, arg->field.name);
		*value = tep_read_number(check->event->tep,
					 check->data + field->offset,
					 field->size);
		return true;
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		*value = extent_of(check, arg->dynarray.field).length;
		return true;
	case TEP_PRINT_TYPE:
		/* No cast changes so small a number. */
		return evaluate(check, arg->typecast.item, value) &&
		       (*value <= INT8_MAX ||
			!strcmp(arg->typecast.type, WIDEST_TYPE));
	case TEP_PRINT_OP:
		return !strchr("?[", *arg->op.op) &&
		       evaluate(check, arg->op.left, &left) &&
		       evaluate(check, arg->op.right, &right) &&
		       operate(arg->op.op, left, right, value);
	default:
		return false;
	}
}

/* A length, an index or a width: known, and too small for products to overflow. */
static bool is_count(struct check *check, const struct tep_print_arg *arg,
		     u64 *count)
{
	return is_safe(check, arg) && evaluate(check, arg, count) &&
	       *count <= STK_MAX_RAW;
}

static bool holds(struct check *check, const struct tep_print_arg *array,
		  const struct tep_print_arg *count, u64 element_size)
{
	const struct tep_format_field *field = array_of(check, array);
	u64 number;

	return field && element_size && is_count(check, count, &number) &&
	       number * element_size <= extent_of(check, field).length;
}

static bool is_safe_index(struct check *check,
			  const struct tep_print_arg_op *op)
{
	const struct tep_format_field *field = array_of(check,
							uncast(op->left));
	u64 index;

	return field && is_count(check, op->right, &index) &&
	       index * (field->elementsize ?: 1) <
		       extent_of(check, field).length;
}

static bool is_safe_choice(struct check *check,
			   const struct tep_print_arg_op *op)
{
	const struct tep_print_arg *both = op->right;
	u64 condition;

	if (op->op[1] || !is_safe(check, op->left) || !both ||
	    both->type != TEP_PRINT_OP)
		return false;
	/* As in "n ? sum / n : 0". */
	if (evaluate(check, op->left, &condition))
		return is_safe(check,
			       condition ? both->op.left : both->op.right);
	return is_safe(check, both->op.left) && is_safe(check, both->op.right);
}

static bool is_safe_operation(struct check *check,
			      const struct tep_print_arg_op *op)
{
	u64 divisor;

	if (!op->op)
		return false;
	if (*op->op == '[')
		return is_safe_index(check, op);
	if (*op->op == '?')
		return is_safe_choice(check, op);
	if (!is_safe(check, op->left) || !is_safe(check, op->right))
		return false;
	return !strchr("/%", *op->op) ||
	       (evaluate(check, op->right, &divisor) && divisor);
}

static bool are_named(const struct tep_print_flag_sym *symbol)
{
	while (symbol && symbol->value && symbol->str)
		symbol = symbol->next;
	return !symbol;
}

static bool is_safe_node(struct check *check, const struct tep_print_arg *arg)
{
	const struct tep_format_field *field;
	u64 size;

	switch ((int)arg->type) {
	case TEP_PRINT_NULL:
		return true;
	case TEP_PRINT_ATOM:
		return arg->atom.atom;
	case TEP_PRINT_FIELD:
		return named(check, arg->field.name);
	case TEP_PRINT_FLAGS:
		return is_safe(check, arg->flags.field) &&
		       are_named(arg->flags.flags);
	case TEP_PRINT_SYMBOL:
		return is_safe(check, arg->symbol.field) &&
		       are_named(arg->symbol.symbols);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return holds(check, arg->hex.field, arg->hex.size, 1);
	case TEP_PRINT_INT_ARRAY:
		return is_count(check, arg->int_array.el_size, &size) &&
		       holds(check, arg->int_array.field, arg->int_array.count,
			     size);
	case TEP_PRINT_TYPE:
		return arg->typecast.type && is_safe(check, arg->typecast.item);
	case TEP_PRINT_STRING:
		return is_dynamic(named(check, arg->string.string));
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return is_dynamic(arg->dynarray.field);
	case TEP_PRINT_OP:
		return is_safe_operation(check, &arg->op);
	case TEP_PRINT_BITMASK:
	case PRINT_CPUMASK:
		field = named(check, arg->bitmask.bitmask);
		return is_dynamic(field) && extent_of(check, field).length;
	default:
		/* Among them a bare dynamic array, whose value is an address of ours. */
		return false;
	}
}

static bool is_safe(struct check *check, const struct tep_print_arg *arg)
{
	bool verdict;

	check->depth++;
	verdict = arg && check->depth <= MAX_DEPTH && is_safe_node(check, arg);
	check->depth--;
	return verdict;
}

/* Steps over a width or a precision. A negative "*" would shift printf's arguments. */
static bool take_width(struct check *check, const char **at,
		       const struct tep_print_arg **arg)
{
	u64 width;

	if (**at != '*') {
		width = isdigit((u8)at[0][0]) ? strtoull(*at, NULL, 10) : 0;
		*at += strspn(*at, DIGITS);
		return width <= STK_MAX_RAW;
	}
	if (!is_count(check, *arg, &width))
		return false;
	++*at;
	*arg = (*arg)->next;
	return true;
}

/*
 * Steps from after a "%" to its letter, and over its arguments. Some libraries take
 * no argument for "%c" or "%+d", and then pair the rest otherwise than we would.
 */
static bool take_conversion(struct check *check, const char **at,
			    const struct tep_print_arg **arg)
{
	const struct tep_print_arg *value;
	const char *letter;
	size_t modifiers;

	*at += strspn(*at, "#0-");
	if (!take_width(check, at, arg))
		return false;
	if (**at == '.') {
		++*at;
		if (!take_width(check, at, arg))
			return false;
	}
	modifiers = strspn(*at, "hlLzZ");
	letter = *at += modifiers;
	value = *arg;
	if (!value || !*letter ||
	    !strchr(modifiers ? "diouxX" : "diouxXsp", *letter))
		return false;
	*arg = value->next;
	/* The library keeps these within the array. */
	if (*letter == 'p' && letter[1] && strchr("Iih", letter[1]) &&
	    array_of(check, uncast(value)))
		return true;
	return is_safe(check, value);
}

bool tp_format_is_safe(struct tep_event *event, const struct tep_record *record)
{
	struct check check = { .event = event,
			       .data = record->data,
			       .size = record->size };
	const struct tep_print_arg *arg = event->print_fmt.args;
	const char *at = event->print_fmt.format;

	if (!at || !are_inside(&check, event->format.common_fields) ||
	    !are_inside(&check, event->format.fields))
		return false;
	for (; *at; at++) {
		if (*at == '\\') {
			if (!*++at)
				return false;
		} else if (*at == '%' && *++at != '%' &&
			   !take_conversion(&check, &at, &arg)) {
			return false;
		}
	}
	return true;
}
