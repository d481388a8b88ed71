// SPDX-License-Identifier: GPL-2.0
/* Reads one live process through a capture that never starts. */
#include <errno.h>
#include <unistd.h>

#include "module/mappings.h"
#include "module/process.h"
#include "record/record.h"
#include "util/error.h"
#include "util/remote.h"

#define SMALLEST_PAGE 4096

static int dump(struct process *process)
{
	struct netlink *nl = capture_request(&process->capture, STK_CMD_TASKS);
	struct filter __free(filter) filter = {};
	int err;

	buf_add(&filter.pids, &process->pid, sizeof(process->pid));
	err = filter_call(&filter, nl, process->info, "read the process");
	process->records.size = 0;
	if (!err)
		reply_collect(nl, STK_A_RECORDS, &process->records);
	return err;
}

static u64 link_register(const struct stk_uregs *regs)
{
	unsigned int reg = regs->abi == STK_ABI_ARM64 ? 30 : 14;

	if ((regs->abi != STK_ABI_ARM64 && regs->abi != STK_ABI_ARM) ||
	    !(regs->present >> reg & 1))
		return 0;
	return regs->values[__builtin_popcountll(regs->present &
						 ((1ULL << reg) - 1))];
}

int process_threads(struct process *process, struct buf *threads)
{
	int err = dump(process);
	struct cursor cursor = cursor_of(&process->records);

	threads->size = 0;
	while (!err && cursor.left) {
		const struct stk_header *record = cursor_next(&cursor);
		struct event event;

		if (!record || record_check(record, &event))
			return reply_malformed();
		if (!event.uregs || !event.who)
			continue;
		if (event.uregs->header.flags & STK_UREGS_DENIED)
			return fail(
				"the kernel's ptrace access check forbids reading process %u; it takes CAP_SYS_PTRACE, and the consent of Yama and other security modules",
				process->pid);
		if (event.uregs->header.flags & STK_UREGS_LOCKED)
			return fail(
				"cannot read process %u just now: its mmap lock is held; see why with 'stkctl tasks --pid %u'",
				process->pid, process->pid);
		*(struct thread *)buf_extend(threads, sizeof(struct thread)) =
			(struct thread){
				.tid = event.who->tid,
				.pc = event.uregs->pc,
				.sp = event.uregs->sp,
				.link = link_register(event.uregs),
				.words = event.words,
				.nr_words = event.nr_words,
			};
	}
	if (!err && !threads->size)
		return fail(
			"process %u has no memory: it is a kernel thread, or has exited",
			process->pid);
	return err;
}

static int open_mapped(struct process *process,
		       const struct stk_mapping *mapping)
{
	int fd, err = mappings_open_file(&process->capture, mapping, &fd);

	if (err)
		return fail("the program of process %u: %s", process->pid,
			    error_message());
	process->text_start = mapping->start;
	process->text_offset = mapping->offset;
	process->program = remote_dup(fd, 0, REMOTE_ALL);
	if (process->program < 0)
		err = fail("cannot read the program of process %u: %s",
			   process->pid, remote_strerror(errno));
	close(fd);
	return err;
}

static int open_program(struct process *process, struct buf *batch)
{
	u32 locked;

	do {
		struct cursor cursor;
		const struct stk_mapping *mapping;
		int err;

		batch->size = 0;
		err = capture_mappings(&process->capture, batch, &locked);
		if (err)
			return err;
		for (cursor = cursor_of(batch);
		     (mapping = (const void *)cursor_next(&cursor));) {
			if (mapping->header.size >= sizeof(*mapping) &&
			    mapping->header.flags & STK_MAPPING_PROGRAM &&
			    !(mapping->header.flags & STK_MAPPING_GUESS))
				return open_mapped(process, mapping);
		}
	} while (batch->size);
	return fail("process %u has no program file mapped", process->pid);
}

int process_open(struct process *process, struct netlink *nl,
		 const struct info *info, u32 pid)
{
	struct buf __free(buf) scratch = {};
	int err;

	*process = (struct process){ .pid = pid, .program = -1, .info = info };
	err = capture_open_for_threads(&process->capture, nl, info, 0);
	if (err)
		return err;
	err = process_threads(process, &scratch);
	if (err)
		return err;
	process->reader = ((struct thread *)scratch.data)->tid;
	return open_program(process, &scratch);
}

void process_close(struct process *process)
{
	if (!process->info)
		return;
	if (process->program >= 0)
		close(process->program);
	capture_close(&process->capture);
	buf_free(&process->records);
}

int process_read(struct process *process, u64 address, void *to, size_t size)
{
	size_t done = 0;
	int err = capture_peek(&process->capture, process->reader, address, to,
			       size, &done);

	if (!err && done < size)
		return fail(
			"the memory of process %u at 0x%llx is swapped out or not mapped",
			process->pid, address + done);
	return err;
}

int process_read_sparse(struct process *process, u64 address, void *to,
			size_t size)
{
	size_t at = 0;

	memset(to, 0, size);
	while (at < size) {
		size_t done = 0;
		int err = capture_peek(&process->capture, process->reader,
				       address + at, (char *)to + at, size - at,
				       &done);

		if (err)
			return err;
		at += done;
		at += SMALLEST_PAGE - (address + at) % SMALLEST_PAGE;
	}
	return 0;
}
