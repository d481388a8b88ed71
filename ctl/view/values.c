// SPDX-License-Identifier: GPL-2.0
/* Prints a value by its kind, with the name of an error or of an enumerator after it. */
#include <arpa/inet.h>
#include <stdio.h>

#include "util/errno_name.h"
#include "util/escape.h"
#include "view/values.h"

const char *view_errno_name(const struct view *view, unsigned int code)
{
	return view->is_mips ? errno_name_of_mips(code) : errno_name(code);
}

const char *values_label(struct value_list *list, const char *label)
{
	list->key.size = 0;
	escape(&list->key, label,
	       is_json(list->out) ? ESCAPE_JSON : ESCAPE_TEXT);
	if (list->count++ || *list->separator != ',')
		print_text(list->out, list->separator);
	print_text(list->out, buf_str(&list->key));
	print_text(list->out, "=");
	return buf_str(&list->key);
}

static enum value_kind kind_of(const char *label)
{
	const char *letter = *label ? strchr(VALUE_LETTERS, *label) : NULL;

	return letter ? letter - VALUE_LETTERS : VALUE_HEX;
}

static const char *name_in(const char *label)
{
	const char *end;

	label += !!*label;
	end = *label == ',' ? strstr(label, ",;") : NULL;
	return end ? end + strlen(",;") : label;
}

static void add_name(struct value_list *list, const char *name, size_t length)
{
	char *copy __free(pointer) = xstrndup(name, length);

	if (is_json(list->out))
		buf_printf(&list->names, "%s%c%s%c", buf_str(&list->key), '\0',
			   copy, '\0');
	else
		print_string_in(list->out, " (", NULL, copy, ")");
}

static void name_number(struct value_list *list, const char *label, u64 number)
{
	u64 code = list->view->word_bits == 32 ? (u32)-number : -number;
	char entry[sizeof(",-9223372036854775808=")];
	const char *name = NULL;

	if (label[0] && label[1] == ',') {
		snprintf(entry, sizeof(entry), ",%lld=", (s64)number);
		name = strstr(label, entry);
		name = name ? name + strlen(entry) : NULL;
	}
	if (!name && kind_of(label) >= VALUE_SIGNED_RESULT && code <= MAX_ERRNO)
		name = view_errno_name(list->view, code);
	if (name)
		add_name(list, name, strcspn(name, ","));
}

static bool print_symbol(struct value_list *list, const char *key, u64 address)
{
	const struct frame *frame = view_frame(list->view, list->event, address,
					       false);
	struct buf __free(buf) text = {};

	if (!frame->size)
		return false;
	buf_add_str(&text, frame->function->name);
	if (frame->offset)
		buf_printf(&text, "+0x%x", frame->offset);
	print_string(list->out, key, buf_str(&text), 0);
	return true;
}

void values_add_number(struct value_list *list, const char *label, u64 number)
{
	const char *key = values_label(list, name_in(label));
	const struct in_addr address = { htonl(number) };
	enum value_kind kind = kind_of(label);
	struct printer *out = list->out;

	if (kind == VALUE_SIGNED || kind == VALUE_SIGNED_RESULT) {
		print_int(out, key, number, 0);
	} else if (kind == VALUE_UNSIGNED) {
		print_uint(out, key, number, 0);
	} else if (kind == VALUE_IPV4) {
		print_string(out, key, inet_ntoa(address), 0);
	} else if (kind == VALUE_TIME) {
		print_time(out, key, number, NSEC_PER_USEC, 0);
		print_text(out, "us");
	} else if (kind != VALUE_SYMBOL || !print_symbol(list, key, number)) {
		print_text(out, "0x");
		print_hex(out, key, number, 0);
	}
	name_number(list, label, number);
}

void values_add_fault(struct value_list *list, const char *name)
{
	json_null(list->out, values_label(list, name));
	print_text(list->out, "(fault)");
}

static void print_ipv6(struct printer *out, const char *key, const char *digits)
{
	char text[INET6_ADDRSTRLEN];
	struct in6_addr address = {};
	size_t i;

	for (i = 0; i < sizeof(address) && 2 * i < strlen(digits); i++)
		address.s6_addr[i] = strtoul((const char[]){ digits[2 * i],
							     digits[2 * i + 1],
							     '\0' },
					     NULL, 16);
	print_string(out, key,
		     inet_ntop(AF_INET6, &address, text, sizeof(text)), 0);
}

static void add_value(struct value_list *list, const char *label,
		      const struct stk_value *value)
{
	struct buf __free(buf) text = {};

	if (value->header.flags & STK_VALUE_FAULT) {
		values_add_fault(list, name_in(label));
	} else if (value->header.type == STK_PART_NUMBER) {
		values_add_number(list, label, value->number);
	} else if (kind_of(label) == VALUE_IPV6) {
		print_ipv6(list->out, values_label(list, name_in(label)),
			   value_text(value));
	} else {
		buf_add_str(&text, value_text(value));
		buf_add_str(&text,
			    value->header.flags & STK_VALUE_CUT ? "[cut]" : "");
		print_string_in(list->out, "\"",
				values_label(list, name_in(label)),
				buf_str(&text), "\"");
	}
}

void values_add_all(struct value_list *list, const struct rec_source *source)
{
	const struct stk_value *value = NULL;
	const char *label;
	u32 i;

	if (!source || !source->nr_values)
		return;
	label = source_format(source);
	json_open(list->out, "values", '{');
	for (i = 0; i < source->nr_values &&
		    (value = event_next_value(list->event, value));
	     i++) {
		label += strlen(label) + 1;
		add_value(list, label, value);
	}
	json_close(list->out, '}');
}

static void add_parameter(struct value_list *list, const char *text,
			  const struct call_notes *notes)
{
	unsigned int word = text[0] - '1', spare = 64 - 8 * (text[1] - '0');
	const char *label = text + PARAMETER_LABEL;
	u64 number;

	if (word >= notes->nr_arguments || spare >= 64) {
		json_null(list->out, values_label(list, name_in(label)));
		print_text(list->out, "?");
		return;
	}
	number = notes->call[1 + word].value << spare;
	values_add_number(list, label,
			  kind_of(label) == VALUE_SIGNED ?
				  (u64)((s64)number >> spare) :
				  number >> spare);
}

void values_add_parameters(struct value_list *list, const struct node *node)
{
	const struct rec_parameters *record;
	const char *text;
	u32 i;

	if (!node->notes || !node->notes->nr_arguments)
		return;
	record = symtab_detail(&list->view->symbols, REC_PARAMETERS,
			       node->call->address, list->event->head->epoch);
	if (!record)
		return;
	json_open(list->out, "parameters", '{');
	for (i = 0, text = record->text; i < record->count;
	     i++, text += strlen(text) + 1) {
		if (strlen(text) > PARAMETER_LABEL)
			add_parameter(list, text, node->notes);
	}
	json_close(list->out, '}');
}

void values_end(struct value_list *list, const char *key)
{
	const char *at = list->names.data, *name;

	if (list->names.size) {
		json_open(list->out, key, '{');
		for (; at < list->names.data + list->names.size;
		     at = name + strlen(name) + 1) {
			name = at + strlen(at) + 1;
			json_string(list->out, at, name);
		}
		json_close(list->out, '}');
	}
	buf_free(&list->names);
	buf_free(&list->key);
}
