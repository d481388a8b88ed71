// SPDX-License-Identifier: GPL-2.0
/* What the thin build has in place of the parts that it leaves out. */
#include "arch/fate.h"
#include "cli/command.h"
#include "debuginfo/debug.h"
#include "debuginfo/describer.h"
#include "elf/vmlinux.h"
#include "view/export/export.h"
#include "import/import.h"
#include "print/tp_format.h"
#include "view/screen/screen.h"
#include "target/user/allocator.h"
#include "target/user/probe.h"
#include "unwind/resolver.h"

const bool resolver_is_built_in;

struct stage *resolver_create(struct stream *stream, struct search_path search,
			      bool with_lines)
{
	return NULL;
}

void resolver_lend(struct stage *stage, u32 id, int fd, u32 pid)
{
}

int probe_each(struct target *target, const struct probe_scope *scope,
	       probe_add_fn *add, void *data)
{
	return fail(
		"'%s' is in user space, which the thin stkctl can't read; use the full build",
		target->text);
}

int import_text(struct profile *profile, int fd, const char *name,
		const struct buf *head, struct ksyms *ksyms)
{
	return fail(
		"%s is no recording, and the thin stkctl can't read other tools' text; use the full build",
		name);
}

int vmlinux_read(struct ksyms *ksyms, int fd)
{
	return fail(
		"the thin stkctl can't read a vmlinux such as %s; give its System.map, or use the full build",
		ksyms->path);
}

int export_pprof(const struct settings *settings, const struct view_ops **ops)
{
	return fail(
		"the thin stkctl can't export; give the recording to the full build");
}

int export_perfetto(const struct settings *settings,
		    const struct view_ops **ops)
{
	return export_pprof(settings, ops);
}

int allocator_find(struct buf *targets, const struct allocator_search *search)
{
	return fail(
		"the thin stkctl can't find an allocator's functions; use the full build");
}

int debug_value(struct debug *debug, const struct spot *spot, const char *path,
		struct value *value)
{
	return fail(
		"the thin stkctl can't read debug info for '%s'; use $argN and offsets, or the full build",
		path);
}

int debug_global(struct debug *debug, const struct spot *spot,
		 const char *module, const char *path, struct value *value)
{
	return ERR_FAILED;
}

int debug_cast(struct debug *debug, const char *module, const struct cast *cast,
	       struct value *value)
{
	return fail(
		"the thin stkctl can't read debug info for '%s'; use offsets, or the full build",
		cast->name);
}

int debug_constant(struct debug *debug, const char *module, const char *name,
		   u64 *value)
{
	return fail(
		"expected a number or an error; the thin stkctl knows no enums");
}

int debug_type(struct debug *debug, const struct spot *spot, const char *name,
	       struct word_type *type, struct buf *spelling)
{
	return fail("the thin stkctl can't read debug info");
}

struct stage *describer_create(struct stream *stream, struct settings *options,
			       const struct debug *like, bool is_live,
			       hides_kernel_fn *hides_kernel)
{
	return NULL;
}

enum fate fate_find(struct code_reader *reader, u64 address, s32 result,
		    s32 caller_result)
{
	return FATE_UNKNOWN;
}

int debug_find_line(struct debug *debug, struct target *target)
{
	return fail(
		"the thin stkctl can't read debug info for '%s'; name a function and an offset, or use the full build",
		target->text);
}

int debug_list(struct debug *debug, const struct spot *spot, struct buf *lines)
{
	return fail(
		"the thin stkctl can't read debug info; use the full build");
}

void debug_forget_module(struct debug *debug, const char *module)
{
	debug_free(debug);
}

void debug_set_build_id(struct debug *debug, const char *module, const void *id,
			size_t size)
{
}

void debug_free(struct debug *debug)
{
	map_free_bufs(&debug->data_symbols);
}

struct tp_format *tp_format_create(const char *format, const char *strings,
				   unsigned int word_bits)
{
	return NULL;
}

void tp_format_free(struct tp_format *tp_format)
{
}

const char *tp_format_print(struct tp_format *tp_format,
			    const struct stk_raw *raw, struct symtab *symbols,
			    u32 epoch)
{
	return NULL;
}

static int run_gostack(struct job *job)
{
	return fail(
		"the thin stkctl can't read Go programs; use the full build");
}

const struct command gostack_command = {
	.name = "gostack",
	.summary = "Not in the thin build",
	.operands = "PID",
	.examples = "  stkctl gostack 4711\n",
	.counts_operands = true,
	.run = run_gostack,
};

int screen_choose(const struct view_ops **ops)
{
	return fail("the thin stkctl has no screen; the full build has");
}

static int run_annotate(struct job *job)
{
	return fail(
		"the thin stkctl can't disassemble; give the recording to the full build");
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Not in the thin build",
	.operands = "FILE FUNCTION",
	.examples = "  stkctl annotate run.stk main\n",
	.counts_operands = true,
	.run = run_annotate,
};

static int run_recover(struct job *job)
{
	return fail(
		"the thin stkctl can't read a memory image; give it to the full build");
}

const struct command recover_command = {
	.name = "recover",
	.summary = "Not in the thin build",
	.operands = "IMAGE",
	.examples = "  stkctl recover vmcore\n",
	.counts_operands = true,
	.run = run_recover,
};
