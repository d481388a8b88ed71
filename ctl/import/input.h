/* SPDX-License-Identifier: GPL-2.0 */
/* One text that is being read: what the readers of all formats share. */
#ifndef STKCTL_IMPORT_INPUT_H
#define STKCTL_IMPORT_INPUT_H

#include "flame/profile.h"
#include "import/lines.h"
#include "import/scan.h"

#define MAX_FRAMES 65536

struct input_frame {
	u32 name;
	enum frame_kind kind;
};

struct input {
	struct lines lines;
	struct profile *profile;
	struct buf frames; /* of the stack being read, innermost first */
	u64 nr_stacks;
	struct map series; /* u64, the stacks of each; see input_wants() */
	u64 nr_warnings;
};

struct text_format {
	/* Whether @line is a sign of this format. */
	bool (*claims)(char *line);
	/* Reads until lines_next() gives NULL; the caller checks why it did. */
	int (*read)(struct input *in);
};

extern const struct text_format bcc_format;
extern const struct text_format bpftrace_format;
extern const struct text_format folded_format;
extern const struct text_format perf_format;
extern const struct text_format stap_format;
extern const struct text_format sysrq_format;

static inline size_t input_depth(const struct input *in)
{
	return buf_count(&in->frames, struct input_frame);
}

static inline struct input_frame *input_at(const struct input *in, size_t index)
{
	return (struct input_frame *)in->frames.data + index;
}

static inline const char *input_name(const struct input *in, size_t index)
{
	return profile_text(in->profile, input_at(in, index)->name);
}

/* Adds the next frame outwards. */
void input_push(struct input *in, const char *start, const char *end,
		enum frame_kind kind);

/* Gives @kind to the frames from @first up to @end that have none. */
void input_set_kind(struct input *in, size_t first, size_t end,
		    enum frame_kind kind);

void input_reverse(struct input *in, size_t first, size_t end);

/* Adds the frames to the profile, as "[unknown]" if there are none. */
int input_commit(struct input *in, u64 value);

/* For a reader that walks the profile itself: ends a stack of @depth frames. */
int input_count(struct input *in, u32 node, size_t depth, u64 value);

/* Reads all of @text as a count. */
int input_value(struct input *in, const char *text, u64 *value);

int input_describe(struct input *in, const char *title, const char *unit);

/*
 * Values of different events or maps can't be added up, so only the first
 * @series is wanted. input_report_series() names the rest, with @cure.
 */
bool input_wants(struct input *in, const char *series);
void input_report_series(struct input *in, const char *cure);

/* Says this on stderr, and in the header of the picture. */
__printf(2, 3) void input_remark(struct input *in, const char *format, ...);

/* Whether @line is blank, or what a tool or a shell prints around results. */
bool is_chatter(const char *line);

/* The same, and it passes a warning on, since that may tell of lost stacks. */
bool input_skips(struct input *in, const char *line);

#endif /* STKCTL_IMPORT_INPUT_H */
