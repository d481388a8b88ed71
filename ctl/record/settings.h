/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The description that opens a stream: the command, its options and the traced
 * machine, as strings. Views know nothing else about a capture.
 */
#ifndef STKCTL_RECORD_SETTINGS_H
#define STKCTL_RECORD_SETTINGS_H

#include "record/record.h"

/* Empty when zeroed. */
struct settings {
	struct buf strings;
};

/* The last value set for a key counts. A flag has the value "1". */
void settings_set(struct settings *settings, const char *key,
		  const char *value);
void settings_set_number(struct settings *settings, const char *key, u64 value);

/* Adds @value to the key's, after @separator if it had one. */
void settings_append(struct settings *settings, const char *key, char separator,
		     const char *value);

/* A missing key is "", 0 or false. A string lasts until @settings changes. */
const char *settings_get(const struct settings *settings, const char *key);
u64 settings_number(const struct settings *settings, const char *key);
bool settings_has(const struct settings *settings, const char *key);

static inline bool settings_is(const struct settings *settings, const char *key,
			       const char *value)
{
	return !strcmp(settings_get(settings, key), value);
}

/* Builds a REC_SETTINGS in the empty @buf. */
const struct stk_header *settings_to_record(const struct settings *settings,
					    struct buf *buf);

/* Replaces @settings with those of a checked REC_SETTINGS. */
void settings_from_record(struct settings *settings,
			  const struct stk_header *record);

void settings_free(struct settings *settings);

#endif /* STKCTL_RECORD_SETTINGS_H */
