// SPDX-License-Identifier: GPL-2.0
/* The test's own stack is unwound from a recording, also with damaged inputs. */
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <ucontext.h>

#include "kselftest_harness.h"
#include "lib/make.h"
#include "lib/run.h"
#include "record/build_id.h"
#include "unwind/space.h"
#include "elf/symbols.h"

#define SPACE 7
#define ROUNDS 60
#define MAX_TRUTH 64

static struct {
	struct stk_uregs head;
	u64 fp;
} regs;
static struct buf words;
static void *truth[MAX_TRUTH];
static int nr_truth;

static noinline __attribute__((no_sanitize_address)) void take_snapshot(void)
{
	const u64 **stack_end = dlsym(RTLD_DEFAULT, "__libc_stack_end");
	ucontext_t context;
	const u64 *word;

	nr_truth = backtrace(truth, MAX_TRUTH);
	/* cppcheck-suppress getcontextCalled ; only for its registers */
	getcontext(&context);
	regs.head = (struct stk_uregs){
		.space = SPACE,
		.abi = STK_ABI_X86_64,
		.pc = context.uc_mcontext.gregs[REG_RIP],
		.sp = context.uc_mcontext.gregs[REG_RSP],
		.present = 1 << 6,
	};
	regs.fp = context.uc_mcontext.gregs[REG_RBP];
	for (word = (u64 *)regs.head.sp; word < *stack_end; word++) {
		struct stk_word *kept = buf_extend(&words, sizeof(*kept));

		kept->address = (uintptr_t)word;
		kept->value = *word;
	}
}

static noinline void outer_function(void)
{
	take_snapshot();
	asm volatile("");
}

/* The program's copy is called "program"; a library keeps its path. */
static int put_object(struct dl_phdr_info *info, size_t size, void *last_id)
{
	const char *path = *info->dlpi_name ? info->dlpi_name :
					      scratch("program");
	int fd = open(*info->dlpi_name ? path : "/proc/self/exe", O_RDONLY), i;
	struct rec_file file = { .id = ++*(u32 *)last_id };
	struct buf record = {};

	if (fd < 0)
		return 0;
	buf_extend(&record, sizeof(file));
	build_id_read(fd, &record);
	close(fd);
	file.build_id_size = record.size - sizeof(file);
	memcpy(record.data, &file, sizeof(file));
	buf_add(&record, path, strlen(path) + 1);
	make_record(record_seal(&record, REC_FILE));

	for (i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];
		struct stk_mapping mapping = {
			.space = SPACE,
			.start = info->dlpi_addr + segment->p_vaddr,
			.end = info->dlpi_addr + segment->p_vaddr +
			       segment->p_memsz,
			.offset = segment->p_offset,
			.file = file.id,
		};

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		record.size = 0;
		buf_add(&record, &mapping, sizeof(mapping));
		buf_add(&record, path, strlen(path) + 1);
		make_record(record_seal(&record, (int)STK_REC_MAPPING));
	}
	buf_free(&record);
	return 0;
}

static void begin(void)
{
	u32 last_id = 0;

	outer_function();
	run("cp /proc/%d/exe program", getpid());
	make_begin("own.stk", "command=stackcount verbose");
	dl_iterate_phdr(put_object, &last_id);
}

static void put_stack(void)
{
	make_event(1);
	make_part(STK_PART_UREGS, 0, &regs, sizeof(regs));
	make_list(STK_PART_UWORDS, 0, words.data, words.size);
}

TEST(agrees_with_backtrace)
{
	const struct result *result;
	const char *at;
	int i;

	begin();
	put_stack();
	make_end();
	result = run("$STKCTL report --strict own.stk");
	ASSERT_EQ(0, result->status);
	at = strstr(result->out, " take_snapshot\n");
	ASSERT_NE(NULL, at);
	ASSERT_NE(NULL, strstr(at, " outer_function\n"));
	ASSERT_GT(nr_truth, 5);
	/* The first are the sanitizer's, and take_snapshot()'s other call. */
	for (i = 2; i < nr_truth; i++) {
		char address[32];

		snprintf(address, sizeof(address), "\n  %lx ",
			 (unsigned long)truth[i]);
		at = strchr(at, '\n');
		ASSERT_EQ(0, strncmp(at++, address, strlen(address)));
	}
	ASSERT_NE(NULL, strstr(run("$STKCTL report --lines own.stk")->out,
			       "outer_function at "));
}

TEST(the_common_file_of_dwz_is_checked)
{
	const struct result *result;

	begin();
	put_stack();
	make_end();
	ASSERT_EQ(
		0,
		run("echo 'int n;' | cc -g -shared -Wl,--build-id=0x61626364 -xc - -o good && "
		    "cp program other && mkfifo pipe && printf 'common\\0abcd' >link && "
		    "objcopy --add-section .gnu_debugaltlink=link program")
			->status);
	result = run(
		"ln -sf pipe common; timeout 60 $STKCTL report --lines own.stk");
	EXPECT_HAS(" outer_function\n", result->out);
	EXPECT_HAS("needs common", result->err);
	EXPECT_HAS("needs common",
		   run("ln -sf other common; $STKCTL report --lines own.stk")
			   ->err);
	EXPECT_HAS(
		"outer_function at ",
		run("ln -sf good common; $STKCTL report --lines own.stk")->out);
}

/* Words are replaced with one another, which makes plausible frames and circles. */
TEST(corrupt_stacks_end)
{
	struct stk_word *word;
	size_t count;
	int round;

	begin();
	word = (void *)words.data;
	count = buf_count(&words, *word);
	for (round = 0; round < 10 * ROUNDS; round++) {
		const struct stk_word *from = &word[random() % count];

		word[random() % min_u64(count, 300)].value =
			round % 2 ? from->value : from->address;
		put_stack();
	}
	make_end();
	ASSERT_EQ(0, run("$STKCTL report own.stk")->status);
	ASSERT_NE(NULL, strstr(run("$STKCTL report own.stk")->err,
			       "user stacks cut"));
}

TEST(damaged_file_gives_a_shorter_stack)
{
	struct buf good = {}, bad = {};
	const Elf64_Ehdr *header;
	int round, i;

	begin();
	put_stack();
	make_end();
	load(scratch("program"), &good);
	header = (const void *)good.data;

	for (round = 0; round < ROUNDS; round++) {
		const Elf64_Shdr *section =
			(Elf64_Shdr *)(good.data + header->e_shoff) +
			round % header->e_shnum;

		bad.size = 0;
		buf_add(&bad, good.data, good.size);
		for (i = 0; i < 200 && section->sh_size &&
			    section->sh_type != SHT_NOBITS;
		     i++)
			bad.data[section->sh_offset +
				 random() % section->sh_size] = random();
		for (i = 0; i < round % 4 * 8; i++)
			bad.data[header->e_shoff +
				 random() % (header->e_shnum *
					     sizeof(*section))] = random();
		save(scratch("program"), bad.data,
		     round % 10 == 9 ? random() % bad.size : bad.size);
		/* On such input libdw leaks. */
		ASSERT_EQ(
			0,
			run("ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 $STKCTL report --lines own.stk")
				->status);
	}
}

TEST(an_event_means_the_mapping_of_its_time)
{
	static const struct {
		u32 stamp, file;
		u16 flags;
		u64 start;
	} history[] = {
		{ 5, 1, STK_MAPPING_FOUND, 0x1000 },
		{ 8, 2, 0, 0x1000 },
		{ 4, 3, 0, 0x2000 },
		{ 5, 3, STK_MAPPING_FOUND, 0x2000 },
	};
	struct stk_mapping *record = calloc(1, sizeof(*record) + STK_ALIGN);
	struct space space = {};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(history); i++) {
		record->header.flags = history[i].flags;
		record->stamp = history[i].stamp;
		record->file = history[i].file;
		record->start = history[i].start;
		record->end = record->start + 0x1000;
		space_add(&space, record);
	}
	EXPECT_EQ(1, space_find(&space, 2, 0x1800)->file);
	EXPECT_EQ(1, space_find(&space, 7, 0x1800)->file);
	EXPECT_EQ(2, space_find(&space, 8, 0x1800)->file);
	EXPECT_EQ(NULL, space_find(&space, 3, 0x2000));
	EXPECT_EQ(3, space_find(&space, 4, 0x2000)->file);
	EXPECT_EQ(NULL, space_find(&space, 9, 0x3000));
	free(record);
}

TEST(names_of_cplusplus_and_rust)
{
	static const char *const names[][2] = {
		{ "_ZN4shop5QueueIiE4takeEi", "shop::Queue<int>::take(int)" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE",
		  "core::fmt::write" },
		{ "_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example" },
		{ "malloc@@GLIBC_2.2.5", "malloc" },
		{ "_Znot_mangled", "_Znot_mangled" },
	};
	struct buf text = {};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		text.size = 0;
		demangle(&text, names[i][0], true);
		EXPECT_STREQ(names[i][1], buf_str(&text));
	}
}

TEST_HARNESS_MAIN
