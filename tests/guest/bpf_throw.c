// SPDX-License-Identifier: GPL-2.0
/* A BPF program throws inside an open tree, and so skips its way back to its caller. */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <sys/syscall.h>

#include "lib/guest.h"

#define COOKIE 2
#define KIND_DECL_TAG 17
#define KIND_ENUM64 19

/* The bytes that follow a type of BTF. */
static size_t tail_of(const struct btf_type *type)
{
	size_t members = BTF_INFO_VLEN(type->info);

	switch (BTF_INFO_KIND(type->info)) {
	case BTF_KIND_INT:
	case BTF_KIND_VAR:
	case KIND_DECL_TAG:
		return 4;
	case BTF_KIND_ARRAY:
		return 12;
	case BTF_KIND_ENUM:
	case BTF_KIND_FUNC_PROTO:
		return 8 * members;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_DATASEC:
	case KIND_ENUM64:
		return 12 * members;
	}
	return 0;
}

static int btf_id_of(const char *function)
{
	const struct btf_header *header =
		(void *)read_file("/sys/kernel/btf/vmlinux");
	const char *data = (const char *)header + header->hdr_len;
	const char *at = data + header->type_off, *end = at + header->type_len;

	for (int id = 1; at < end; id++) {
		const struct btf_type *type = (const void *)at;

		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC &&
		    !strcmp(data + header->str_off + type->name_off, function))
			return id;
		at += sizeof(*type) + tail_of(type);
	}
	die("BTF has no %s", function);
}

static int load_thrower(void)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV,
		  .dst_reg = BPF_REG_1,
		  .imm = COOKIE },
		{ .code = BPF_JMP | BPF_CALL,
		  .src_reg = BPF_PSEUDO_KFUNC_CALL,
		  .imm = btf_id_of("bpf_throw") },
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr = {};

	attr.prog_type = BPF_PROG_TYPE_SCHED_CLS;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = COUNT_OF(code);
	attr.license = (uintptr_t)"GPL";
	return MUST(syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr)));
}

static int run_program(int fd)
{
	static char packet[64];
	union bpf_attr attr = {};

	attr.test.prog_fd = fd;
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	MUST(syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)));
	return attr.test.retval;
}

TEST(the_throw_is_not_timed)
{
	struct run *run;
	int fd;

	SKIP_UNLESS(symbol_address("bpf_throw") &&
			    exists("/sys/kernel/btf/vmlinux"),
		    "BPF has exceptions since Linux 6.7, with BTF");
	NEED_EVERY_FUNCTION();
	fd = load_thrower();
	run = capture("funcgraph bpf_prog_test_run_skb");
	ASSERT_EQ(COOKIE, run_program(fd));
	ASSERT_EQ(1, stop(run)->events);
	ASSERT_MATCH(run->out, "bpf_stack_walker");
	ASSERT_NO_MATCH(run->out, "bpf_throw|unfinished");
	ASSERT_MATCH(stkctl_try("trace r:bpf_throw")->err, "unsafe");
}

TEST_HARNESS_MAIN
