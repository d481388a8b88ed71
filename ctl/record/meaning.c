// SPDX-License-Identifier: GPL-2.0
/* What the values of a stream mean, in words. */
#include "record/meaning.h"

const char *phase_name(enum phase phase)
{
	static const char *const names[] = {
		[PHASE_RUNNING] = "running",
		[PHASE_WAITING] = "waiting for a CPU",
		[PHASE_ASLEEP] = "asleep",
	};

	return names[phase];
}
