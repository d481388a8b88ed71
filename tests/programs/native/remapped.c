// SPDX-License-Identifier: GPL-2.0
/*
 * remapped same|other [later]: moves a page of its code to anonymous memory, as programs do to
 * get huge pages, and polls there. With "other", a byte of the copy differs. With "later",
 * it calls getppid() and waits for SIGUSR1 before the move. The page calls that too.
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

/* The padding makes the page its own. */
asm(".pushsection .text.moved, \"ax\"\n.subsection 1\n.balign 4096\n.popsection");

static __attribute__((noipa, aligned(PAGE), section(".text.moved"))) void moved(
	void)
{
	if (getppid() > 0)
		puts("ready in the copy");
	fflush(stdout);
	while (getpgid(0) >= 0)
		usleep(10000);
}

static void wait_for_signal(void)
{
	sigset_t set;
	int signal;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	if (getppid() > 0)
		puts("ready to move");
	fflush(stdout);
	sigwait(&set, &signal);
}

int main(int argc, char **argv)
{
	char *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *page = (void *)moved;

	asm volatile("" : "+r"(page));
	if (argc > 2)
		wait_for_signal();
	memcpy(copy, page, PAGE);
	copy[PAGE - 1] ^= argc > 1 && !strcmp(argv[1], "other");
	__builtin___clear_cache(copy, copy + PAGE);
	if (mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page) !=
	    page)
		return 1;
	moved();
	return 0;
}
