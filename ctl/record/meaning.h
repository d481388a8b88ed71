/* SPDX-License-Identifier: GPL-2.0 */
/* What the values of a stream mean, in words. */
#ifndef STKCTL_RECORD_MEANING_H
#define STKCTL_RECORD_MEANING_H

#include "record/settings.h"

struct meaning {
	const char *title; /* such as "Time asleep" */
	const char *unit; /* in the plural, such as "microseconds" */
	u64 per_unit; /* a sum of values is divided by this, as it is shown */
};

/* @sum in the unit, to the nearest. */
static inline u64 meaning_scale(const struct meaning *meaning, u64 sum)
{
	return sum / meaning->per_unit +
	       (sum % meaning->per_unit * 2 >= meaning->per_unit);
}

/* Such as "asleep"; NULL for PHASE_NONE. */
const char *phase_name(enum phase phase);

#endif /* STKCTL_RECORD_MEANING_H */
