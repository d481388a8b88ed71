/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what the module put in a recording, where no view shows it as it is. */
#ifndef GUEST_RECORDING_H
#define GUEST_RECORDING_H

#include <stk/record.h>

struct parts {
	struct stk_header **at;
	int n;
};

/* The parts of this type, of all the events in order. */
struct parts recorded_parts(const char *path, enum stk_part_type type);

#endif /* GUEST_RECORDING_H */
