/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the records of a machine with the other byte order into ours. */
#ifndef STKCTL_RECORD_SWAP_H
#define STKCTL_RECORD_SWAP_H

#include "record/format.h"

/*
 * A flag of STK_PART_RAW: its data has the other byte order. Only a tracepoint's own way of
 * printing tells a number from an address in network order, so the data stays as it was.
 */
#define RAW_SWAPPED (1U << 15)

/* Changes all whole records in place. They need not be sound, and must be checked afterwards. */
void swap_records(void *records, size_t size);

/* What block_checksum() gives for these bytes on the other machine. */
u64 swap_checksum(u64 sum, const void *records, size_t size);

#endif /* STKCTL_RECORD_SWAP_H */
