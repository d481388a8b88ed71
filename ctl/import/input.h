/* SPDX-License-Identifier: GPL-2.0 */
/* One text that is being read: what the readers of all formats share. */
#ifndef STKCTL_IMPORT_INPUT_H
#define STKCTL_IMPORT_INPUT_H

#include "flame/profile.h"
#include "import/lines.h"
#include "import/scan.h"
#include "record/ksyms.h"

#define MAX_FRAMES 65536
#define GAP_NOTE "[stack line lost]"

struct input_frame {
	u32 name;
	enum frame_kind kind;
};

struct input {
	struct lines lines;
	struct profile *profile;
	struct ksyms *ksyms; /* or NULL */
	bool has_used_ksyms;
	struct buf frames; /* of the stack being read, innermost first */
	u64 nr_stacks;
	struct map series; /* u64, the stacks of each; see input_wants() */
	u64 nr_warnings;
	u64 nr_others, first_other; /* lines that are no part of a stack */
	u64 nr_gaps, first_gap; /* places where a stack lost lines */
};

struct text_format {
	/* Whether @line is a sign of this format. */
	bool (*claims)(char *line);
	/* The same for a weak sign, which counts if there is no other; or NULL. */
	bool (*hints)(char *line);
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

/* Reads all of @text as a whole count. */
int input_value(struct input *in, const char *text, u64 *value);
/* input_commit(), with the count that input_value() reads from @text. */
int input_commit_text(struct input *in, const char *text);

int input_describe(struct input *in, const char *title, const char *unit);

/*
 * Values of different events or maps can't be added up, so only the first
 * @series is wanted. input_report_series() names the rest, with @cure.
 */
bool input_wants(struct input *in, const char *series);
void input_report_series(struct input *in, const char *cure);

/* Says this on stderr, and in the header of the picture. */
__printf(2, 3) void input_remark(struct input *in, const char *format, ...);

/* Whether @line is blank, or what a tool, a shell or markup puts around results. */
bool is_banner(const char *line);

/* The same, or a tool's warning. */
bool is_chatter(const char *line);

/* Whether @text is a sentence or a kernel's message, and so no function's name. */
bool is_prose(const char *text);

/* The same, and it passes a warning on, since that may tell of lost stacks. */
bool input_skips(struct input *in, const char *line);

/* Counts line @number as one that is no part of a stack. */
void input_note_other(struct input *in, u64 number);

/* Adds @note as the next frame, in place of lines that line @number shows lost. */
void input_push_gap(struct input *in, const char *note, u64 number);

/*
 * Passes over a line that the format has no use for. If it came @in_stack and
 * may have swallowed a frame, as on a shared console, the stack is marked.
 */
void input_leave_out(struct input *in, const char *line, bool in_stack);

/* Reports what the last three have counted. */
void input_report_lines(struct input *in);

#endif /* STKCTL_IMPORT_INPUT_H */
