// SPDX-License-Identifier: GPL-2.0
/* Breakpoints by ptrace, and the operations that values are made of. */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe.h"
#include "run.h"

#define INT3 0xcc

static void await_trap(pid_t pid)
{
	int status = 0;

	waitpid(pid, &status, 0);
	assert(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP);
}

pid_t probe_start(const char *path, u64 *base)
{
	struct buf text = {};
	char maps[32];
	pid_t pid = fork();

	if (!pid) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execl(path, path, NULL);
		_exit(1);
	}
	await_trap(pid);
	ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_EXITKILL);
	snprintf(maps, sizeof(maps), "/proc/%d/maps", pid);
	*strstr(load(maps, &text), path) = '\0';
	*base = strtoull(strrchr(text.data, '\n') ?: text.data, NULL, 16);
	buf_free(&text);
	return pid;
}

void probe_end(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static u64 peek(pid_t pid, u64 address)
{
	return ptrace(PTRACE_PEEKDATA, pid, address, 0);
}

static void run_to(pid_t pid, u64 address, struct user_regs_struct *regs)
{
	u64 code = peek(pid, address);

	ptrace(PTRACE_POKEDATA, pid, address, (code & ~0xffULL) | INT3);
	ptrace(PTRACE_CONT, pid, 0, 0);
	await_trap(pid);
	ptrace(PTRACE_POKEDATA, pid, address, code);
	ptrace(PTRACE_GETREGS, pid, 0, regs);
	regs->rip--;
	ptrace(PTRACE_SETREGS, pid, 0, regs);
}

static u64 cut(u64 number, unsigned int bits, bool is_signed)
{
	number <<= 64 - bits;
	return is_signed ? (u64)((s64)number >> (64 - bits)) :
			   number >> (64 - bits);
}

static u64 run_op(pid_t pid, const struct spot *spot,
		  const struct user_regs_struct *r, const struct stk_op *op,
		  u64 a)
{
	const u64 arguments[] = { r->rdi, r->rsi, r->rdx, r->rcx, r->r8, r->r9 };
	const u64 registers[] = { r->rax, r->rdx, r->rcx, r->rbx,
				  r->rsi, r->rdi, r->rbp, r->rsp,
				  r->r8,  r->r9,  r->r10, r->r11,
				  r->r12, r->r13, r->r14, r->r15 };

	switch (op->code) {
	case STK_OP_CONSTANT:
		return op->value;
	case STK_OP_ARGUMENT:
		assert(!spot->offset && !spot->is_return);
		return op->value < 6 ? arguments[op->value] :
				       peek(pid, r->rsp + 8 * (op->value - 5));
	case STK_OP_REGISTER:
		assert(spot->offset);
		return registers[op->value];
	case STK_OP_RETVAL:
		assert(spot->is_return);
		return r->rax;
	case STK_OP_ADD:
		return a + op->value;
	case STK_OP_LOAD:
		return cut(peek(pid, a + op->value), 8 * op->size, false);
	default:
		assert(op->code == STK_OP_BITS);
		return cut(a >> op->value, op->size,
			   op->flags & STK_OP_F_SIGNED);
	}
}

void probe_read(pid_t pid, const struct spot *spot, const struct value *value,
		struct buf *text)
{
	struct user_regs_struct regs;
	const struct stk_op *op;
	u64 a = 0;

	run_to(pid, spot->address + spot->offset, &regs);
	if (spot->is_return)
		run_to(pid, peek(pid, regs.rsp), &regs);
	buf_for_each(op, &value->ops)
		a = run_op(pid, spot, &regs, op, a);

	if (value->kind == VALUE_STRING) {
		for (; (char)peek(pid, a); a++)
			buf_add_char(text, peek(pid, a));
	} else if (value->kind == VALUE_HEX) {
		buf_printf(text, "0x%llx", a);
	} else {
		buf_printf(text, value->kind == VALUE_SIGNED ? "%lld" : "%llu",
			   a);
	}
}
