// SPDX-License-Identifier: GPL-2.0
/* The kernel's list of symbols. */
#include <sched.h>
#include <sys/mount.h>

#include "kallsyms.h"
#include "text.h"

#define COPY "/tmp/kallsyms"

static const char *all_symbols(void)
{
	static char *text;

	if (!text)
		text = read_file(KALLSYMS);
	return text;
}

uint64_t symbol_address(const char *name)
{
	const char *text = all_symbols(), *at;
	size_t length = strlen(name);

	for (at = text; (at = strstr(at, name)); at += length) {
		if (at[-1] != ' ' || !strchr("\t\n", at[length]))
			continue;
		while (at > text && at[-1] != '\n')
			at--;
#ifdef __arm__
		/* Old Thumb-2 kernels set a bit in the functions of modules. */
		if (strchr("tT", strchr(at, ' ')[1]))
			return strtoull(at, NULL, 16) & ~1ULL;
#endif
		return strtoull(at, NULL, 16);
	}
	return 0;
}

void freeze_kallsyms(void)
{
	if (!exists(KALLSYMS))
		return;
	write_file(COPY, all_symbols());
	MUST(unshare(CLONE_NEWNS));
	MUST(mount(COPY, KALLSYMS, NULL, MS_BIND, NULL));
}

void thaw_kallsyms(void)
{
	/* It is not frozen, or the kernel has none. */
	if (umount2(KALLSYMS, MNT_DETACH) && errno != EINVAL && errno != ENOENT)
		die("unmounting " KALLSYMS ": %s", strerror(errno));
}
