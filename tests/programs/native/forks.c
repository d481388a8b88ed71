// SPDX-License-Identifier: GPL-2.0
/* Forks a child that exits. The first of the two to write to the stack has it copied. */
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	return fork() && wait(NULL) < 0;
}
