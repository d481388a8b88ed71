// SPDX-License-Identifier: GPL-2.0
/* Making the kernel's allocations fail. */
#include "starve.h"
#include "text.h"
#include "tracefs.h"

bool prepare_starving(void)
{
	static const char *const injectors[] = { DEBUGFS "failslab",
						 DEBUGFS "fail_page_alloc" };

	for (int i = 0; i < COUNT_OF(injectors); i++) {
		if (!exists(injectors[i]))
			return false;
		write_file(format("%s/ignore-gfp-wait", injectors[i]), "N");
		write_file(format("%s/verbose", injectors[i]), "0");
	}
	write_file(DEBUGFS "fail_page_alloc/ignore-gfp-highmem", "N");
	write_file(DEBUGFS "fail_page_alloc/min-order", "0");
	/* For scripts/lib/faults.sh. */
	write_file("/dev/kmsg", "<3>stk-test: allocations will fail\n");
	return true;
}

/* It stays open, since to open it takes allocations. */
static int countdown_of(pid_t tid)
{
	static pid_t latest;
	static int fd = -1;

	if (tid != latest) {
		close(fd);
		fd = open(format("/proc/%d/fail-nth", tid), O_RDWR | O_CLOEXEC);
		latest = tid;
	}
	return fd;
}

void fail_allocation(pid_t tid, int nth)
{
	char text[16];
	int length = sprintf(text, "%d", nth);

	/* A process may have ended. */
	if (pwrite(countdown_of(tid), text, length, 0) < 0 && tid == getpid())
		die("can't make an allocation fail: %s", strerror(errno));
}

int allocations_left(pid_t tid)
{
	char text[16] = "";

	MUST(pread(countdown_of(tid), text, sizeof(text) - 1, 0));
	return atoi(text);
}
