// SPDX-License-Identifier: GPL-2.0
/* Compiles --when: a filter whose fields are the metrics. */
#include <stdio.h>

#include "expr/expr.h"
#include "record/metric.h"
#include "util/error.h"
#include "util/parse.h"
#include "watch/condition.h"

struct metric_names {
	struct names names;
	bool census;
};

static int refuse(const char *name)
{
	const struct metric *metric;
	struct buf __free(buf) known = {};

	for (metric = metrics; metric->name; metric++)
		buf_printf(&known, "%s%s", known.size ? ", " : "",
			   metric->name);
	error_set(
		"there is no value '%s'; choose from %s, or write 'stall > TIME' alone",
		name, buf_str(&known));
	return ERR_USAGE;
}

static int find(struct names *names, const char *name, struct operand *operand)
{
	const struct metric *metric = metrics;

	while (metric->name && strcmp(metric->name, name))
		metric++;
	if (!metric->name)
		return refuse(name);
	container_of(names, struct metric_names, names)->census |=
		metric->needs_census;
	ops_add(&operand->value.ops,
		(struct stk_op){ .code = STK_OP_FIELD,
				 .size = sizeof(u64),
				 .value = metric->offset });
	operand->value.kind = VALUE_UNSIGNED;
	operand->value.size = sizeof(u64);
	operand->is_time = metric->scale == NSEC_PER_SEC;
	operand->scale = operand->is_time ? 0 : metric->scale;
	return 0;
}

int condition_compile(const char *text, struct buf *ops, bool *census)
{
	struct metric_names names = { .names = { .find = find,
						 .word = sizeof(u64) } };
	struct buf __free(buf) constants = {};
	int err = expr_test("when", text, &names.names, STK_OP_REJECT, ops,
			    &constants);

	if (!err && constants.size)
		err = fail_usage(
			"--when compares numbers only; see 'stkctl watch --help'");
	*census = names.census;
	return err;
}

bool condition_is_stall(const char *text)
{
	return !strncmp(text + strspn(text, " "), "stall", strlen("stall"));
}

int condition_parse_stall(const char *text, u64 *threshold)
{
	char time[32], more;

	if (sscanf(text, " stall >%*[= ]%31s %c", time, &more) == 1 ||
	    sscanf(text, " stall >%31s %c", time, &more) == 1) {
		if (parse_time(time, threshold))
			return 0;
	}
	return fail_usage(
		"a stall is a condition by itself; write it as in --when 'stall > 50ms'");
}
