// SPDX-License-Identifier: GPL-2.0
/*
 * Weighs a regular expression. Errors of syntax are left to regcomp().
 *
 * glibc recurses into groups, and copies what + and {m,n} repeat. Its work also doubles with
 * each *gap* in a row: an anchor, or a choice between two ways to match nothing.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "target/regexp.h"
#include "util/util.h"

#define MAX_NESTING 32
#define MAX_ITEMS 8192
#define MAX_OPTIONS 256
#define MAX_GAPS 8

struct weight {
	u64 items;
	u64 options; /* items that may be left out */
	u64 gaps;
	bool takes_text;
};

struct scan {
	const char *at;
	const char *refusal;
};

static struct weight weigh_choice(struct scan *scan, int depth);

/* From after its '['. */
static const char *skip_class(const char *at)
{
	at += *at == '^';
	for (at += *at == ']'; *at && *at != ']'; at++) {
		if (*at == '[' && at[1] && strchr(":.=", at[1])) {
			const char end[] = { at[1], ']', '\0' };

			at = (strstr(at + 2, end) ?: at) + 1;
		}
	}
	return at + !!*at;
}

static struct weight weigh_atom(struct scan *scan, int depth)
{
	struct weight weight = { .items = 1 };
	char c = *scan->at++;

	if (c == '(' && depth == MAX_NESTING) {
		scan->refusal = "is nested too deeply; simplify it";
	} else if (c == '(') {
		weight = weigh_choice(scan, depth + 1);
		weight.items++;
		scan->at += *scan->at == ')';
		return weight;
	} else if (c == '[') {
		scan->at = skip_class(scan->at);
	} else if (c == '\\' && *scan->at) {
		c = *scan->at++;
		if (c >= '1' && c <= '9')
			scan->refusal = "has a back-reference; do without";
		weight.gaps = !!strchr("bB<>`'", c);
	} else {
		weight.gaps = c == '^' || c == '$';
	}
	weight.takes_text = !weight.gaps;
	return weight;
}

static u64 read_count(struct scan *scan)
{
	char *end = (char *)scan->at;
	u64 count = isdigit((u8)*end) ? strtoull(end, &end, 10) : 0;

	scan->at = end;
	return min_u64(count, MAX_ITEMS);
}

static void repeat(struct scan *scan, struct weight *weight)
{
	char c = *scan->at++;
	u64 least = c == '+', copies = least + 1;

	if (c == '{') {
		copies = least = read_count(scan);
		if (*scan->at == ',') {
			scan->at++;
			copies = max_u64(read_count(scan), least + 1);
		}
		/* glibc reads "\," and "\0" there as if they had no backslash. */
		if (*scan->at == '\\')
			scan->refusal = "has a backslash in {}; leave it out";
		scan->at += *scan->at == '}';
		copies = copies ?: 1;
	}
	weight->items = (weight->items + 1) * copies;
	weight->options = weight->options * copies + copies - least;
	weight->gaps = (weight->gaps + !weight->takes_text) * copies;
	weight->takes_text &= least > 0;
}

static bool check(struct scan *scan, const struct weight *weight)
{
	if (!scan->refusal &&
	    (weight->items > MAX_ITEMS || weight->options > MAX_OPTIONS ||
	     weight->gaps > MAX_GAPS))
		scan->refusal =
			"is too long, or repeats too much; simplify it, or give several targets";
	return !scan->refusal;
}

static struct weight weigh_sequence(struct scan *scan, int depth)
{
	struct weight sum = {};

	while (check(scan, &sum) && *scan->at && *scan->at != '|' &&
	       (*scan->at != ')' || !depth)) {
		struct weight item = weigh_atom(scan, depth);

		while (check(scan, &item) && *scan->at &&
		       strchr("*+?{", *scan->at))
			repeat(scan, &item);
		sum.items += item.items;
		sum.options += item.options;
		sum.gaps += item.gaps;
		sum.takes_text |= item.takes_text;
	}
	return sum;
}

static struct weight weigh_choice(struct scan *scan, int depth)
{
	struct weight all = weigh_sequence(scan, depth);

	while (check(scan, &all) && *scan->at == '|') {
		struct weight one;

		scan->at++;
		one = weigh_sequence(scan, depth);
		all.items += one.items + 1;
		all.options += one.options + !one.takes_text;
		all.gaps = max_u64(all.gaps, one.gaps) +
			   (!all.takes_text && !one.takes_text);
		all.takes_text &= one.takes_text;
	}
	return all;
}

const char *regexp_refusal(const char *pattern)
{
	struct scan scan = { .at = pattern };

	weigh_choice(&scan, 0);
	return scan.refusal;
}
