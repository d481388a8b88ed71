// SPDX-License-Identifier: GPL-2.0
/* Reads the right side of a comparison: a number, a time, an address, or a name for a number. */
#include <arpa/inet.h>
#include <ctype.h>

#include "expr/operand.h"
#include "util/errno_name.h"
#include "util/error.h"
#include "util/parse.h"

/* As in C, with a 0 in front for octal. */
static bool parse_digits(const char *text, const struct operand *operand,
			 u64 *value)
{
	char *end;

	if (operand->scale > 1)
		return parse_fraction(text, operand->scale, value);
	errno = 0;
	*value = strtoull(text, &end, 0);
	return isdigit((u8)*text) && !errno && !*end;
}

/* The operand's own enum goes first, since others may have the name too. */
static bool find_own(const char *enumerators, const char *name, u64 *value)
{
	struct buf __free(buf) entry = {};
	const char *at;

	buf_printf(&entry, "=%s,", name);
	at = strstr(enumerators ?: "", buf_str(&entry));
	if (!at)
		return false;
	while (at[-1] != ',')
		at--;
	*value = strtoll(at, NULL, 10);
	return true;
}

/* An error can be in a pointer, or in an int of which nothing is known. */
static void make_signed(struct operand *operand)
{
	struct value *value = &operand->value;

	if (operand->is_untyped)
		value->size = min_u64(value->size, sizeof(int));
	if (value->kind == VALUE_SIGNED || value->size < sizeof(int))
		return;
	ops_cut(&value->ops, value->size, true);
	value->kind = VALUE_SIGNED;
}

static const char *parse_name(struct names *names, const char *name,
			      bool is_negative, struct operand *operand,
			      u64 *value)
{
	*value = errno_of_name(name);
	if (*value && is_negative)
		make_signed(operand);
	if (*value || !strcmp(name, "NULL") || !strcmp(name, "false"))
		return NULL;
	*value = !strcmp(name, "true");
	if (*value || find_own(operand->value.enumerators, name, value))
		return NULL;
	if (!names->constant)
		return "expected a number";
	return names->constant(names, name, value) ? error_message() : NULL;
}

const char *constant_parse(struct names *names, const char *text,
			   struct operand *operand, u64 *magnitude,
			   bool *is_negative)
{
	struct in_addr address;
	const char *wrong;

	*is_negative = *text == '-';
	text += *is_negative;
	if (operand->is_time)
		return parse_time(text, magnitude) ?
			       NULL :
			       "expected a time, such as 5s or 250ms";
	if (operand->value.kind == VALUE_IPV4 &&
	    inet_pton(AF_INET, text, &address) == 1) {
		*magnitude = ntohl(address.s_addr);
		return NULL;
	}
	if ((!isalpha((u8)*text) && *text != '_') ||
	    text[strspn(text, WORD_CHARACTERS)])
		return parse_digits(text, operand, magnitude) ?
			       NULL :
			       "expected a number";

	wrong = parse_name(names, text, *is_negative, operand, magnitude);
	if (!wrong && operand->value.kind == VALUE_SIGNED &&
	    (s64)*magnitude < 0) {
		*magnitude = -*magnitude;
		*is_negative = !*is_negative;
	}
	return wrong;
}

bool constant_parse_ipv6(const char *text, struct buf *digits)
{
	struct in6_addr address;
	size_t i;

	if (inet_pton(AF_INET6, text, &address) != 1)
		return false;
	for (i = 0; i < sizeof(address); i++)
		buf_add_hex(digits, address.s6_addr[i], 2);
	return true;
}
