/* SPDX-License-Identifier: GPL-2.0 */
/* Decides whether libtraceevent may print a record. */
#ifndef STKCTL_PRINT_TP_CHECK_H
#define STKCTL_PRINT_TP_CHECK_H

#include <traceevent/event-parse.h>

#include "util/util.h"

/* The library computes in this, so a cast to it changes nothing. */
#define WIDEST_TYPE "u64"

/*
 * Whether printing divides by no zero and starts no read outside @record. That
 * must be followed by zeros, which end a string, a number or an address.
 */
bool tp_format_is_safe(struct tep_event *event,
		       const struct tep_record *record);

#endif /* STKCTL_PRINT_TP_CHECK_H */
