// SPDX-License-Identifier: GPL-2.0
/* Ranks the kernel's function names by their distance from a wrong one. */
#include "symbol/suggest.h"
#include "util/error.h"

#define MAX_LENGTH 128
#define MAX_DISTANCE 3
#define NR_SUGGESTIONS 3

struct candidate {
	size_t distance;
	char name[MAX_LENGTH];
};

struct ranking {
	const char *wanted;
	size_t length;
	size_t limit;
	size_t count;
	struct candidate best[NR_SUGGESTIONS + 1];
};

/* The edits from @name to the wanted one; anything over the limit if more. */
static size_t edit_distance(const struct ranking *ranking, const char *name,
			    size_t length)
{
	size_t row[MAX_LENGTH], i, j;

	for (j = 0; j <= length; j++)
		row[j] = j;
	for (i = 0; i < ranking->length; i++) {
		size_t diagonal = row[0]++, lowest = row[0];

		for (j = 1; j <= length; j++) {
			size_t change = diagonal +
					(ranking->wanted[i] != name[j - 1]);

			diagonal = row[j];
			row[j] = min_u64(change,
					 min_u64(row[j], row[j - 1]) + 1);
			lowest = min_u64(lowest, row[j]);
		}
		if (lowest > ranking->limit)
			return lowest;
	}
	return row[length];
}

static struct ranking rank_for(const char *wanted)
{
	size_t length = strlen(wanted);

	return (struct ranking){
		.wanted = wanted,
		.length = length,
		.limit = min_u64(1 + length / 5, MAX_DISTANCE),
	};
}

bool suggest_is_near(const char *wanted, const char *name)
{
	struct ranking ranking = rank_for(wanted);
	size_t length = strlen(name);

	return (ranking.length > 2 && strstr(name, wanted)) ||
	       (length < MAX_LENGTH &&
		edit_distance(&ranking, name, length) <= ranking.limit);
}

static void insert(struct ranking *ranking, const struct candidate *candidate)
{
	size_t i;

	for (i = 0; i < ranking->count; i++) {
		if (!strcmp(ranking->best[i].name, candidate->name))
			return;
	}
	for (; i && ranking->best[i - 1].distance > candidate->distance; i--)
		ranking->best[i] = ranking->best[i - 1];
	ranking->best[i] = *candidate;
	ranking->count = min_u64(ranking->count + 1, NR_SUGGESTIONS);
}

static void consider(const struct ksym *symbol, void *context)
{
	struct ranking *ranking = context;
	struct candidate candidate;
	size_t length;
	bool is_part;

	length = ksym_stem(symbol->name, &is_part);
	if (length >= MAX_LENGTH || length + ranking->limit < ranking->length ||
	    ksym_rejects(symbol))
		return;
	memcpy(candidate.name, symbol->name, length);
	candidate.name[length] = '\0';

	candidate.distance = edit_distance(ranking, candidate.name, length);
	if (candidate.distance > ranking->limit) {
		/* An inlined foo often leaves __foo or foo_slow behind. */
		if (!strstr(candidate.name, ranking->wanted))
			return;
		candidate.distance = length - ranking->length;
	}
	insert(ranking, &candidate);
}

int suggest_names(const char *path, const struct target *target)
{
	struct ranking ranking = rank_for(target->pattern);
	struct buf __free(buf) cure = {};
	size_t i;
	int err = kallsyms_scan(path, NULL, consider, &ranking);

	if (err)
		return err;

	for (i = 0; i < ranking.count; i++) {
		buf_add_str(&cure, i ? ", " : "did you mean ");
		buf_add_str(&cure, ranking.best[i].name);
	}
	buf_add_str(&cure, i ? "?" : "try its caller, or see 'stkctl list'");
	return fail(
		"no function '%s': it may be inlined, misspelt, freed init code, or in a module that is not loaded; %s",
		target->text, buf_str(&cure));
}
