// SPDX-License-Identifier: GPL-2.0
/* Where /proc/kallsyms hides the kernel's addresses, stkctl gives names and no address. */
#include <linux/capability.h>
#include <sys/prctl.h>

#include "lib/guest.h"

#define SYSCTL "/proc/sys/kernel/kptr_restrict"

/* Whether the file has a word that differs from @address only in its low bits. */
static bool has_neighbour(const char *path, uint64_t address)
{
	static unsigned char data[1 << 20];
	size_t size =
		MUST(read(MUST(open(path, O_RDONLY)), data, sizeof(data)));

	for (size_t at = 0; at + sizeof(address) <= size; at++) {
		uint64_t word;

		memcpy(&word, data + at, sizeof(word));
		if (!((word ^ address) >> (sizeof(long) == 8 ? 24 : 12)))
			return true;
	}
	return false;
}

static char *dump_chains(void)
{
	struct fx_thread *holder, *waiter;

	fx(FX_SET_GATE, false, 0);
	holder = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	waiter = fx_lock(FX_NO_LOCK, FX_MUTEX_A);
	stkctl("tasks --chains --pid %d -o dump.stk", getpid());
	fx_release(holder, 1);
	fx_join(waiter, 1);
	return stkctl("report dump.stk")->out;
}

TEST(a_dump_keeps_its_names)
{
	uint64_t text = symbol_address("schedule"),
		 module = symbol_address("fx_serve");
	const char *trace = "^Call Trace:\n(( .*\n)+)";
	char *plain, *masked;

	NEED(CHAINS);
	plain = dump_chains();
	ASSERT_TRUE(has_neighbour("dump.stk", text));
	ASSERT_TRUE(has_neighbour("dump.stk", module));

	write_file(SYSCTL, "2");
	masked = dump_chains();
	write_file(SYSCTL, "0");
	ASSERT_FALSE(has_neighbour("dump.stk", text));
	ASSERT_FALSE(has_neighbour("dump.stk", module));
	ASSERT_MATCH(masked, "waits for mutex [0-9a-f]{4,7}[ ,].*held by kptr");
	ASSERT_STREQ(extract(plain, trace), extract(masked, trace));
}

TEST(so_does_a_capture_without_the_capability)
{
	uint64_t module = symbol_address("fx_serve");
	struct run *run;

	NEED(TRACEPOINT);
	write_file(SYSCTL, "1");
	MUST(prctl(PR_CAPBSET_DROP, CAP_SYSLOG, 0, 0, 0));
	run = capture("trace --stack --tid %d t:kmem:kmalloc -o trace.stk",
		      getpid());
	fx(FX_ALLOCATE, 1, FX_BY_KMALLOC);
	fx(FX_FREE, 1, 0);
	stop(run);
	write_file(SYSCTL, "0");
	ASSERT_MATCH(run->err, "kptr_restrict hides addresses");
	ASSERT_FALSE(has_neighbour("trace.stk", module));
	run = stkctl("report trace.stk");
	ASSERT_MATCH(run->out,
		     "call_site=fx_allocate.* ptr=(0x)?0*[0-9a-f]{4,7} ");
	ASSERT_MATCH(run->out, "fx_serve");
}

TEST(the_module_lists_no_symbols)
{
	uint64_t text = symbol_address("schedule");
	struct nl_msg *request;

	write_file(SYSCTL, "2");
	request = new_request(STK_CMD_MODULE_SYMBOLS, 0);
	nla_put_string(request, STK_A_PREFIX, "fx_leaf");
	ASSERT_EQ(EPERM, transact(request).error);
	request = new_request(STK_CMD_CODE, 0);
	nla_put_u64(request, STK_A_ADDRESS, text);
	nla_put_u32(request, STK_A_COUNT, 1);
	nla_put_u32(request, STK_A_EPOCH, 0);
	ASSERT_EQ(EPERM, transact(request).error);
	write_file(SYSCTL, "0");
}

TEST_HARNESS_MAIN
