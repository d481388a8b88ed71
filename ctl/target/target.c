// SPDX-License-Identifier: GPL-2.0
/* Parses a target. */
#include <stdlib.h>

#include "target/regexp.h"
#include "target/target.h"
#include "target/watchpoint.h"
#include "util/error.h"
#include "util/parse.h"

#define MODULE_MARK ":mod:"
#define WILDCARDS "*?[\\"

static int parse_offset(struct target *target)
{
	char *plus = strchr(target->pattern, '+');
	u64 offset;

	if (!plus)
		return 0;
	if (!parse_number(plus + 1, &offset) || offset > UINT32_MAX)
		return fail_usage(
			"'%s' has a bad offset; write it as in vfs_read+0x2c",
			target->text);
	*plus = '\0';
	target->has_offset = true;
	target->offset = offset;
	return 0;
}

static int parse_wildcard(struct target *target)
{
	int err = parse_offset(target);

	if (err)
		return err;
	target->prefix = strcspn(target->pattern, WILDCARDS);
	target->is_exact = !target->pattern[target->prefix];
	if (target->has_offset &&
	    (!target->is_exact || target->kind == STK_HOOK_RETURN))
		return fail_usage(
			"'%s': an offset goes with a plain name, as in vfs_read+0x2c",
			target->text);
	return 0;
}

static int parse_regex(struct target *target)
{
	const char *refusal = regexp_refusal(target->pattern);
	char reason[128];
	regex_t *regex;
	int code;

	if (refusal)
		return fail_usage("the regular expression '%s' %s",
				  target->pattern, refusal);
	regex = xzalloc(sizeof(*regex));
	code = regcomp(regex, target->pattern, REG_EXTENDED);
	if (!code) {
		target->regex = regex;
		return 0;
	}
	regerror(code, regex, reason, sizeof(reason));
	free(regex);
	return fail_usage("'%s' is not a regular expression: %s",
			  target->pattern, reason);
}

static const char *skip_kind(struct target *target, const char *text)
{
	if (!strncmp(text, "p::", 3)) /* BCC's long form */
		return text + 3;
	if (strncmp(text, "r:", 2) || strstr(text, MODULE_MARK) == text + 1)
		return text;
	target->kind = STK_HOOK_RETURN;
	return text + (text[2] == ':' ? 3 : 2);
}

/* Takes what comes before @colon out of the pattern. */
static char *take_until(struct target *target, const char *colon)
{
	char *field = xstrndup(target->pattern, colon - target->pattern);

	memmove(target->pattern, colon + 1, strlen(colon));
	return field;
}

static char *take_field(struct target *target)
{
	return take_until(target, strchr(target->pattern, ':'));
}

/* Skips the directories of a path, whose names may hold any character. */
static const char *skip_directories(const char *text)
{
	const char *cxx = strstr(text, ":operator/");
	const char *slash = memrchr(text, '/',
				    cxx ? (size_t)(cxx - text) : strlen(text));

	return slash && strchr(slash, ':') ? slash : text;
}

/* A path may have colons. The @names that follow it have them only in pairs. */
static char *take_file(struct target *target, unsigned int names)
{
	const char *base = skip_directories(target->pattern);
	const char *colon = strchr(base, ':'), *at = base + strcspn(base, "[");

	while (names && *base == '/' && --at > base) {
		if (*at == ':' && at[-1] != ':' && at[1] != ':') {
			colon = at;
			names--;
		}
	}
	return take_until(target, colon);
}

/* A colon after '[' belongs to a class such as [[:digit:]]. */
static bool has_field(const char *text)
{
	text = skip_directories(text);
	return text[strcspn(text, ":[")] == ':';
}

/* No function's name is a number. */
static bool is_line(const char *pattern)
{
	const char *colon = strchr(pattern, ':');

	return colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
}

static int parse_line(struct target *target)
{
	char *colon = strchr(target->pattern, ':');
	u64 line;

	if (colon == target->pattern || !parse_number(colon + 1, &line) ||
	    !line || line > INT32_MAX || target->kind == STK_HOOK_RETURN)
		return fail_usage(
			"'%s' is no line; write it as in fs/read_write.c:470",
			target->text);
	if (target->flags & (TARGET_FUNCTION | TARGET_KERNEL))
		return fail_usage("'%s' is not a whole function; name one",
				  target->text);
	*colon = '\0';
	target->line = line;
	target->is_exact = true;
	return 0;
}

static int parse_counter(struct target *target)
{
	target->is_counter = true;
	if (target->flags & TARGET_KERNEL || target->module ||
	    target->kind == STK_HOOK_RETURN || strchr(target->pattern, '+'))
		return fail_usage(
			"'%s' is a counter or an event, which has no calls; name a kernel function",
			target->text);
	return 0;
}

static int parse_watchpoint(struct target *target)
{
	target->is_counter = true;
	if (target->flags & (TARGET_KERNEL | TARGET_LISTED) ||
	    target->kind == STK_HOOK_RETURN)
		return fail_usage(
			"'%s' is a watchpoint; give it, without r:, to trace, stackcount, stat or watch --on",
			target->text);
	return watchpoint_parse(target);
}

static int parse_user(struct target *target)
{
	if (target->flags & TARGET_KERNEL || target->module)
		return fail_usage(
			"'%s' is in user space; name a kernel function",
			target->text);

	target->is_usdt = !strncmp(target->pattern, "u:", 2);
	/* BCC's long form has a "p:" in front. */
	if ((target->is_usdt || !strncmp(target->pattern, "p:", 2)) &&
	    has_field(target->pattern + 2))
		free(take_field(target));
	else if (target->is_usdt)
		return fail_usage(
			"'%s' lacks a file; write it as in u:./app:provider:name",
			target->text);
	target->file = take_file(target, target->is_usdt ? 2 : 1);
	if (target->is_usdt && has_field(target->pattern))
		target->provider = take_field(target);

	if (!*target->file ||
	    (target->is_usdt && target->kind == STK_HOOK_RETURN))
		return fail_usage(
			"'%s' is no target; write it as in c:malloc or u:./app:provider:name",
			target->text);
	return 0;
}

int target_parse(struct target *target, const char *text,
		 enum stk_hook_kind kind, unsigned int flags)
{
	const char *mark;
	int err;

	*target = (struct target){ .text = text, .kind = kind, .flags = flags };
	text = skip_kind(target, text);
	mark = strstr(skip_directories(text), MODULE_MARK);
	if (mark)
		target->module = xstrdup(mark + strlen(MODULE_MARK));
	if (mark == text)
		target->pattern = xstrdup(flags & TARGET_REGEX ? ".*" : "*");
	else
		target->pattern = mark ? xstrndup(text, mark - text) :
					 xstrdup(text);

	if (!strncmp(target->pattern, WATCHPOINT_PREFIX,
		     strlen(WATCHPOINT_PREFIX)))
		return parse_watchpoint(target);
	target->is_app_event = !strncmp(target->pattern, "e:", 2);
	if (!target->is_app_event && is_line(target->pattern))
		return parse_line(target);
	if (target->is_app_event || !strncmp(target->pattern, "t:", 2) ||
	    !strncmp(target->pattern, "sw:", 3) ||
	    !strncmp(target->pattern, "hw:", 3))
		err = parse_counter(target);
	else
		err = has_field(target->pattern) ? parse_user(target) : 0;
	if (err)
		return err;
	err = flags & TARGET_REGEX ? parse_regex(target) :
				     parse_wildcard(target);
	if (err)
		return err;

	if (!*target->pattern || !strcmp(target->pattern, "e:") ||
	    (target->module && !*target->module))
		return fail_usage(
			"'%s' lacks a name; give one such as vfs_read or '*:mod:ext4'",
			target->text);
	if (target->file && target->has_offset)
		return fail_usage(
			"'%s': a wrong offset would corrupt the program; name the function alone",
			target->text);
	if (flags & TARGET_FUNCTION &&
	    (target->has_offset || target->kind != kind))
		return fail_usage(
			"'%s' is not a whole function; leave out r: and offsets",
			target->text);
	return 0;
}

void target_label(const struct target *target, const struct match *match,
		  struct buf *label)
{
	buf_add_str(label, target->kind == STK_HOOK_RETURN ? "r:" : "");
	if (target->file)
		buf_printf(label, "%s%s:", target->is_usdt ? "u:" : "",
			   target->file);
	buf_add_str(label, match->name);
	if (target->offset || target->line)
		buf_printf(label, "+0x%x", target->offset + match->offset);
}

void target_free(struct target *target)
{
	target_forget_matches(target);
	if (target->regex)
		regfree(target->regex);
	free(target->regex);
	free(target->pattern);
	free(target->module);
	free(target->file);
	free(target->provider);
}
