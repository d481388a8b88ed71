// SPDX-License-Identifier: GPL-2.0
/* Keeps settings as they are recorded: a run of "key=value" strings. */

#include "record/settings.h"
#include "util/map.h"
#include "util/parse.h"

void settings_set(struct settings *settings, const char *key, const char *value)
{
	buf_printf(&settings->strings, "%s=%s%c", key, value, '\0');
}

void settings_set_number(struct settings *settings, const char *key, u64 value)
{
	buf_printf(&settings->strings, "%s=%llu%c", key, value, '\0');
}

void settings_append(struct settings *settings, const char *key, char separator,
		     const char *value)
{
	struct buf __free(buf) joined = {};

	buf_add_str(&joined, settings_get(settings, key));
	if (joined.size)
		buf_add_char(&joined, separator);
	buf_add_str(&joined, value);
	settings_set(settings, key, buf_str(&joined));
}

const char *settings_get(const struct settings *settings, const char *key)
{
	size_t length = strlen(key), at = 0;
	const char *value = "";

	while (at < settings->strings.size) {
		const char *entry = settings->strings.data + at;

		if (*entry == *key && !strncmp(entry, key, length) &&
		    entry[length] == '=')
			value = entry + length + 1;
		at += strlen(entry) + 1;
	}
	return value;
}

u64 settings_number(const struct settings *settings, const char *key)
{
	u64 value;

	return parse_number(settings_get(settings, key), &value) ? value : 0;
}

bool settings_has(const struct settings *settings, const char *key)
{
	return *settings_get(settings, key);
}

/* A list of n items has left n values behind, each longer than the one before. */
static void add_last_values(struct buf *to, const struct buf *strings)
{
	struct map __free(map) last = {};
	size_t at;

	for (at = 0; at < strings->size; at += strlen(strings->data + at) + 1) {
		const char *entry = strings->data + at,
			   *equals = strchr(entry, '=');

		if (equals)
			*(size_t *)map_get(&last, entry, equals - entry,
					   sizeof(at)) = at;
	}
	for (at = 0; at < map_count(&last); at++) {
		const char *entry = strings->data +
				    *(size_t *)map_at(&last, at);

		buf_add(to, entry, strlen(entry) + 1);
	}
}

const struct stk_header *settings_to_record(const struct settings *settings,
					    struct buf *buf)
{
	buf_extend(buf, sizeof(struct stk_header));
	add_last_values(buf, &settings->strings);
	return record_seal(buf, REC_SETTINGS);
}

void settings_from_record(struct settings *settings,
			  const struct stk_header *record)
{
	settings->strings.size = 0;
	buf_add(&settings->strings, record + 1, record->size - sizeof(*record));
}

void settings_free(struct settings *settings)
{
	buf_free(&settings->strings);
}
