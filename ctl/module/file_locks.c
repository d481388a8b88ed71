// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/locks, where each lock is followed by its waiters, marked "->". */
#include <stdio.h>

#include "module/file_locks.h"
#include "util/file.h"
#include "util/wait.h"

/* The settings have a limit. The holders of further waiters are unknown. */
#define MAX_PAIRS_SIZE (256 << 10)

void file_locks_describe(struct settings *settings)
{
	struct buf __free(buf) text = {}, pairs = {};
	u64 time = monotonic_now();
	char *rest, *line;
	int holder = 0, pid;

	file_read_all("/proc/locks", &text);
	for (rest = text.data;
	     pairs.size < MAX_PAIRS_SIZE && (line = strsep(&rest, "\n"));) {
		const char *arrow = strstr(line, "->");

		if (sscanf(arrow ?: line, "%*s %*s %*s %*s %d", &pid) != 1)
			pid = 0;
		if (!arrow)
			holder = pid;
		else if (pid > 0 && holder > 0)
			buf_printf(&pairs, "%d:%d ", pid, holder);
	}
	if (!pairs.size)
		return;
	settings_set(settings, "file-locks", buf_str(&pairs));
	settings_set_number(settings, "file-locks-time", time);
}
