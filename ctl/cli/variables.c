// SPDX-License-Identifier: GPL-2.0
/* list --vars: what an expression can name at a function or a line. */
#include "cli/command.h"
#include "target/kallsyms.h"
#include "print/print.h"

static int print_spot(struct printer *out, struct debug *debug,
		      const struct spot *spot)
{
	struct buf __free(buf) lines = {};
	int err = debug_list(debug, spot, &lines);
	size_t at;

	if (err)
		return err;
	json_begin(out, "variables");
	print_string(out, "function", spot->function, 0);
	if (spot->offset && !is_json(out))
		buf_printf(&out->buf, "+0x%x", spot->offset);
	json_uint(out, "offset", spot->offset);
	print_text(out, *spot->module ? ":mod:" : "");
	if (*spot->module)
		print_string(out, "module", spot->module, 0);
	print_text(out, "\n");
	json_open(out, "variables", '[');
	for (at = 0; at < lines.size; at += strlen(lines.data + at) + 1) {
		print_text(out, "  ");
		print_string(out, NULL, lines.data + at, 0);
		print_text(out, "\n");
	}
	json_close(out, ']');
	json_end(out);
	return 0;
}

/* One function that is not described must not hide the others. */
static int print_target(struct printer *out, struct debug *debug,
			const struct target *target)
{
	size_t count = buf_count(&target->matches, struct match), failed = 0;
	const struct match *match;

	buf_for_each(match, &target->matches) {
		struct spot spot = {
			.function = match->name,
			.module = record_module(match->name),
			.address = match->address,
			.offset = target->offset + match->offset,
		};

		failed += !!print_spot(out, debug, &spot);
	}
	if (failed && failed < count)
		notice("left out %zu of %zu functions; for the last, %s",
		       failed, count, error_message());
	return failed == count ? ERR_FAILED : 0;
}

int job_list_variables(struct job *job, struct printer *out)
{
	int err;

	if (job->nr_operands != 1)
		return fail_usage(
			"--vars needs one function or line, as in 'stkctl list --vars udp_sendmsg'");
	err = job_add_target(job, job->operands[0], STK_HOOK_ENTRY, 0);
	if (!err && !job->targets.size)
		return fail_usage(
			"'%s' is no kernel function or line; --vars takes only those",
			job->operands[0]);
	if (err)
		return err;
	err = job_find_lines(job);
	if (err)
		return err;
	err = kallsyms_find(KALLSYMS_PATH, &job->targets);
	if (err)
		return err;
	return print_target(out, &job->debug, (void *)job->targets.data);
}
