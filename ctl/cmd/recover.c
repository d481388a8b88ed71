// SPDX-License-Identifier: GPL-2.0
/* recover: the captures that were open in an image of a machine's memory, as recordings. */
#include <sys/stat.h>

#include "cli/options.h"
#include "record/writer.h"
#include "util/file.h"
#include "vmcore/remains.h"

#define DEFAULT_PATH "recovered.stk"
#define MAX_CAPTURES 256

struct recovery {
	struct job *job;
	struct vmcore vmcore;
	struct vmcore_names names;
	struct buf captures; /* struct remains */
	/* False headers could have the same pages read again and again. */
	u64 budget;
	unsigned int written;
};

static const struct opt options[] = { { 'o', "output", "FILE",
					"The first recording; " DEFAULT_PATH,
					opt_set_output },
				      {} };

static bool is_stdout(const struct job *job)
{
	return job->output && !strcmp(job->output, "-");
}

/* Only a file that the user has named is replaced. The others get the first number that is free. */
static const char *choose_path(const struct recovery *recovery,
			       struct buf *path)
{
	const char *first = recovery->job->output ?: DEFAULT_PATH;
	size_t stem = strlen(first);
	unsigned int number = 1;
	struct stat status;

	if (recovery->job->output && !recovery->written)
		return first;
	if (stem > strlen(".stk") && !strcmp(first + stem - 4, ".stk"))
		stem -= strlen(".stk");
	buf_add_str(path, first);
	while (!lstat(buf_str(path), &status)) {
		path->size = stem;
		buf_printf(path, "-%u%s", ++number, first + stem);
	}
	return buf_str(path);
}

static void tell_gaps(const struct recovery *recovery,
		      const struct remains *remains)
{
	if (remains->open_trees)
		notice("%llu trees were still open; they come last",
		       remains->open_trees);
	if (remains->user_stacks)
		notice("left out %llu user stacks: an image does not tell which files were mapped",
		       remains->user_stacks);
	if (remains->missing)
		notice("the image lacks %llu bytes of this capture's buffers",
		       remains->missing);
	if (remains->damaged)
		notice("%llu bytes of this capture's buffers are damaged",
		       remains->damaged);
	if (remains->pagelist->is_cut)
		notice("the image lacks some of what describes this capture's events");
	if (!recovery->names.has_kernel)
		notice("the image has no kallsyms, so the kernel's functions have no names; give report its System.map or vmlinux with --symbols");
}

static int write_capture(struct recovery *recovery, struct remains *remains,
			 const char *title)
{
	struct stream __free(stream) stream = {};
	struct buf __free(buf) room = {};
	const char *path = choose_path(recovery, &room);
	int err = writer_open(path, &stream.consumer);

	if (err)
		return err;
	vmcore_names_choose(&recovery->names, &recovery->vmcore,
			    remains->pagelist, &remains->settings);
	remains->budget = &recovery->budget;
	err = remains_put(remains, &recovery->names, &stream);
	if (err)
		return err;
	notice("%s: %s", path, title);
	err = stream_finish(&stream, false);
	if (err)
		return err;
	tell_gaps(recovery, remains);
	recovery->written++;
	return 0;
}

static int recover(struct recovery *recovery, struct remains *remains)
{
	const struct settings *settings = &remains->settings;
	struct buf __free(buf) title = {};

	if (!settings_has(settings, "command")) {
		notice("left out a capture of pid %llu: the image lacks its description",
		       remains->head.owner);
		return 0;
	}
	buf_printf(&title, "%s \"%s\", of pid %llu",
		   settings_get(settings, "command"),
		   settings_get(settings, "targets"), remains->head.owner);
	if (remains->head.sink != STK_SINK_RING)
		notice("left out %s: stkctl took its sums out of the kernel each second; funcgraph, trace and profile --black-box leave events",
		       buf_str(&title));
	else if (recovery->written && is_stdout(recovery->job))
		notice("left out %s: a pipe takes one recording; use -o FILE",
		       buf_str(&title));
	else
		return write_capture(recovery, remains, buf_str(&title));
	return 0;
}

static int compare_starts(const void *left, const void *right)
{
	const struct remains *a = left, *b = right;

	return compare_u64(a->head.time, b->head.time);
}

static int find_captures(struct recovery *recovery)
{
	const struct vmcore *vmcore = &recovery->vmcore;
	const struct pagelist *pagelist;

	buf_for_each(pagelist, &vmcore->pagelists) {
		struct remains remains;

		if (remains_open(&remains, pagelist))
			buf_add(&recovery->captures, &remains, sizeof(remains));
		if (buf_count(&recovery->captures, remains) > MAX_CAPTURES)
			return fail(
				"%s seems to have more than %d captures, which is the limit; check that it is an image of memory",
				vmcore->memory.path, MAX_CAPTURES);
	}
	buf_sort(&recovery->captures, sizeof(struct remains), compare_starts);

	if (vmcore->memory.cut_off)
		notice("%s is cut off: it lacks its last %llu bytes",
		       vmcore->memory.path, vmcore->memory.cut_off);
	if (vmcore->of_earlier_boots)
		notice("left out %u captures from before a reboot, whose memory has been used since",
		       vmcore->of_earlier_boots);
	if (vmcore->of_other_versions)
		notice("left out %u captures of another release of stk.ko; use the stkctl of that release",
		       vmcore->of_other_versions);
	return 0;
}

static int check_output(const struct job *job, const struct memory *memory)
{
	struct stat status;

	if (job->output && file_is_at(memory->fd, job->output, &status))
		return fail_usage("%s is the image; give -o another file",
				  job->output);
	return 0;
}

static int run(struct job *job)
{
	struct recovery recovery = { .job = job };
	const struct memory *memory = &recovery.vmcore.memory;
	struct remains *remains;
	int err;

	alloc_set_cure("free some memory");
	err = vmcore_open(&recovery.vmcore, job->operands[0]);
	if (!err)
		err = check_output(job, memory);
	if (!err)
		err = find_captures(&recovery);
	recovery.budget = 4 * memory->file_size;
	buf_for_each(remains, &recovery.captures) {
		if (!err)
			err = recover(&recovery, remains);
		remains_free(remains);
	}
	if (!err && !recovery.written)
		err = fail(
			"%s has no open capture with events; it must hold all of the kernel's memory, from a time when stkctl was running",
			memory->path);

	buf_free(&recovery.captures);
	vmcore_names_free(&recovery.names);
	vmcore_close(&recovery.vmcore);
	return err;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "Write the captures in a memory image as recordings",
	.operands = "IMAGE",
	.examples = "  stkctl recover vmcore               writes " DEFAULT_PATH
		    "\n"
		    "  stkctl recover guest.mem -o crash.stk\n",
	.options = { options },
	.run = run,
};
