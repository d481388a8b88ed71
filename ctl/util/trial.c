// SPDX-License-Identifier: GPL-2.0
/* Takes the child's verdict from shared memory: an exit status is lost where SIGCHLD is ignored. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/trial.h"

enum trial trial_run(bool (*attempt)(const void *data), const void *data)
{
	enum trial *verdict, result;
	pid_t child;

	verdict = mmap(NULL, sizeof(*verdict), PROT_READ | PROT_WRITE,
		       /* cppcheck-suppress invalidFunctionArg ; no file */
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (verdict == MAP_FAILED)
		return TRIAL_NO_MEMORY;
	child = fork();
	if (!child) {
		*verdict = attempt(data) ? TRIAL_PASSED : TRIAL_FAILED;
		_exit(0);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	result = child < 0 ? TRIAL_NO_PROCESS : *verdict;
	munmap(verdict, sizeof(*verdict));
	return result;
}
