// SPDX-License-Identifier: GPL-2.0
/* Turns "mem:SYMBOL[+OFFSET][/LENGTH][:w|rw]" into a counter. */
#include <ctype.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "symbol/data.h"
#include "target/late.h"
#include "target/watchpoint.h"
#include "util/error.h"
#include "util/parse.h"

/* x86 traps after the access, and arm64 before it. */
#if defined(__aarch64__) || defined(__arm__)
#define FIELD_NAME "old"
#define MAY_REPEAT true
#else
#define FIELD_NAME "new"
#define MAY_REPEAT false
#endif
#define FORMAT "field:void * " FIELD_NAME "; offset:0; size:8; signed:0;\n"

/* Cuts off what follows @mark, and returns it; or @usual. */
static const char *cut_at(char *text, char mark, const char *usual)
{
	char *at = strchr(text, mark);

	if (!at)
		return usual;
	*at = '\0';
	return at + 1;
}

int watchpoint_parse(struct target *target)
{
	char *text = target->pattern, *name = text + strlen(WATCHPOINT_PREFIX);
	const char *mode = cut_at(name, ':', "w"),
		   *length = cut_at(name, '/', NULL);
	const char *offset = cut_at(name, '+', "0");
	u64 bytes = 0, from, address;

	if (!*name || strpbrk(name, "*?[") || !parse_number(offset, &from) ||
	    from > UINT32_MAX ||
	    (isdigit((u8)*name) && !parse_number(name, &address)))
		return fail_usage(
			"'%s' is no watchpoint; write it as in mem:jiffies, mem:my_table+16/4:rw or mem:0xADDRESS/8",
			target->text);
	if (length && (!parse_number(length, &bytes) || !bytes ||
		       bytes > sizeof(u64) || bytes & (bytes - 1)))
		return fail_usage("'%s' has a bad length; give 1, 2, 4 or 8",
				  target->text);
	if (strcmp(mode, "w") && strcmp(mode, "rw") && strcmp(mode, "wr"))
		return fail_usage(
			"'%s' has a bad kind of access; give w for writes, or rw for reads too",
			target->text);
	target->watchpoint = (struct watchpoint){ true, mode[1], bytes, from };
	target->is_exact = true;
	memmove(text, name, strlen(name) + 1);
	return 0;
}

static void add_by_dwarf(struct debug *debug, const char *module,
			 const char *name, struct buf *symbols)
{
	const struct spot spot = { .module = module };
	struct value value = { .wanted = WANT_ADDRESS };
	struct data_symbol symbol = {};
	const struct stk_op *op;

	if (!debug_global(debug, &spot, module, name, &value)) {
		buf_for_each(op, &value.ops)
			symbol.address += op->value;
		symbol.room = value.object_size;
		snprintf(symbol.module, sizeof(symbol.module), "%s", module);
		if (value.ops.size == sizeof(*op) && symbol.room)
			buf_add(symbols, &symbol, sizeof(symbol));
	}
	buf_free(&value.ops);
}

/* For a kernel whose kallsyms has only functions. */
static void find_by_dwarf(struct debug *debug, const struct target *target,
			  struct buf *symbols)
{
	FILE *modules = fopen("/proc/modules", "re");
	char name[sizeof(((struct data_symbol *)NULL)->module)];

	if (!target->module)
		add_by_dwarf(debug, "", target->pattern, symbols);
	while (modules && fscanf(modules, "%63s%*[^\n]", name) == 1) {
		if (target_module_matches(target, name))
			add_by_dwarf(debug, name, target->pattern, symbols);
	}
	if (modules)
		fclose(modules);
}

/* Leaves @found zeroed if the target waits for its module. */
static int find_variable(struct debug *debug, const struct target *target,
			 struct data_symbol *found)
{
	struct buf __free(buf) symbols = {};
	int err = data_find(KALLSYMS_PATH, target->pattern, &symbols);
	const struct data_symbol *symbol;
	size_t count = 0;

	if (err)
		return err;
	if (!symbols.size)
		find_by_dwarf(debug, target, &symbols);
	buf_for_each(symbol, &symbols) {
		if (target_module_matches(target, symbol->module)) {
			*found = *symbol;
			count++;
		}
	}
	if (!count && target->waits && !strpbrk(target->module, "*?["))
		return 0;
	if (!count)
		return fail(
			"there is no variable '%s', or this kernel has neither DWARF nor " DATA_NEEDS
			"; give its address, or add :mod:MODULE if that is loaded later",
			target->pattern);
	if (count > 1)
		return fail(
			"'%s' is ambiguous, as %zu variables have that name; add :mod:MODULE, or give an address",
			target->text, count);
	if (found->is_per_cpu)
		return fail(
			"'%s' is per CPU, so it has no one address; give that of one CPU's copy",
			target->pattern);
	if (!found->address)
		return fail(
			KALLSYMS_PATH
			" hides its addresses; run as root, after 'sysctl kernel.kptr_restrict=1'");
	if (target->watchpoint.offset >= found->room)
		return fail(
			"'%s' is past the end of the variable, which has at most %llu bytes",
			target->text, found->room);
	return 0;
}

static struct stk_counter describe(const struct target *target,
				   const struct data_symbol *symbol,
				   unsigned int word)
{
	const struct watchpoint *watchpoint = &target->watchpoint;
	u64 address = symbol->address ? symbol->address + watchpoint->offset :
					0;
	u64 room = symbol->room ? symbol->room - watchpoint->offset : word;
	unsigned int length = watchpoint->length ?:
				      data_width(address, room, word);

	if (!watchpoint->length && room > length)
		notice("'%s' watches %u bytes; for others of a larger variable, add +OFFSET/LENGTH",
		       target->text, length);
	return (struct stk_counter){
		.type = PERF_TYPE_BREAKPOINT,
		.flags = length << STK_COUNTER_LENGTH_SHIFT |
			 (watchpoint->has_reads ? STK_COUNTER_F_READS : 0) |
			 (watchpoint->length ? 0 : STK_COUNTER_F_FIT),
		.config = address,
		.period = 1,
	};
}

int watchpoint_add(struct capture *capture, const struct info *info,
		   struct target *target)
{
	char *module __free(pointer) = NULL;
	struct data_symbol symbol = {};
	const struct source *source;
	struct stk_counter counter;
	struct netlink *nl;
	struct match *match;
	int err = info_require(info, STK_FEATURE_WATCHPOINT);

	if (!err && !parse_number(target->pattern, &symbol.address))
		err = find_variable(capture->probe_spec->debug, target,
				    &symbol);
	if (err)
		return err;
	if (*symbol.module || (target->module && !symbol.address))
		module = late_module_pattern(*symbol.module ? symbol.module :
							      target->module);
	match = target_add_symbol(target, target->text, module ?: "", 0);
	match->format = xstrdup(FORMAT);
	err = probe_spec_compile(capture->probe_spec, target, match, &source);
	if (err)
		return err;

	counter = describe(target, &symbol, capture->probe_spec->kernel_word);
	nl = capture_request(capture, STK_CMD_COUNTER_ADD);
	source_put(source, nl);
	request_put(nl, STK_A_COUNTER, &counter, sizeof(counter));
	if (module) {
		request_put(nl, STK_A_MODULE, module, strlen(module) + 1);
		request_put(nl, STK_A_PATTERN, target->pattern,
			    strlen(target->pattern) + 1);
		request_put_u64(nl, STK_A_ADDRESS, target->watchpoint.offset);
	}
	err = netlink_call(nl, "set a watchpoint");
	if (!err && MAY_REPEAT)
		notice("the hits of '%s' are an upper bound: this CPU repeats one if an interrupt comes in it",
		       target->text);
	match->method = err ? STK_METHOD_NONE : STK_METHOD_COUNTER;
	return err;
}
