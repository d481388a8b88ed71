// SPDX-License-Identifier: GPL-2.0
/* Two libraries of one layout, so that the second takes the first one's addresses. */

static __attribute__((noipa)) void INNER(void (*call)(void))
{
	call();
}

void plug_run(void (*call)(void));

void plug_run(void (*call)(void))
{
	INNER(call);
}
