/* SPDX-License-Identifier: GPL-2.0 */
/* A command, its options, and the job that they describe. */
#ifndef STKCTL_CLI_COMMAND_H
#define STKCTL_CLI_COMMAND_H

#include "debuginfo/debug.h"
#include "flame/picture.h"
#include "module/capture.h"
#include "target/perf_counter.h"
#include "target/probe_spec.h"
#include "target/target.h"
#include "record/stream.h"
#include "util/error.h"
#include "view/analysis.h"

struct job;
struct printer;
struct reader;
struct view_ops;

struct opt {
	char letter; /* 0 if there is none */
	const char *name;
	const char *value; /* its name in --help; NULL if there is none */
	const char *help;
	int (*set)(struct job *job, const struct opt *opt, const char *value);
};

/* A flag that is kept in the job's settings, under its name. */
#define OPT_FLAG(letter, name, help) { letter, name, NULL, help, NULL }

/* In a command's first table: its letter for an option of a shared one. */
#define OPT_LETTER(letter, name) { letter, name, NULL, NULL, NULL }

#define MAX_OPTION_TABLES 6

struct command {
	const char *name;
	const char *summary;
	/* As in --help. They are counted against this: "[A]" may be missing, and "A..." repeat. */
	const char *operands;
	const char *examples;
	const struct opt *options[MAX_OPTION_TABLES]; /* each ends with {} */
	/* A flag, -d or -D, that users mistake for --duration, which has the other letter. */
	struct {
		char letter;
		const char *name;
	} not_duration;
	unsigned int target_flags; /* for each of its targets */
	bool counts_operands; /* run() does, or has an error that comes first */
	bool runs_program;
	bool has_symlink;
	bool has_no_banner; /* its text is events alone */
	int (*run)(struct job *job);
	/* Steps of job_capture(), each of which may be NULL. */
	int (*connected)(struct job *job); /* the kernel's features are known */
	int (*hooked)(struct job *job); /* the settings can still change */
	int (*started)(struct job *job);
	int (*drain)(struct job *job); /* puts what the module does not count */
};

/* Zero it, and set @command. Strings that it points to are argv's. */
struct job {
	const struct command *command;
	char **operands;
	int nr_operands;
	char **program; /* NULL if there is none */
	struct settings settings;

	struct capture_spec spec;
	struct buf targets; /* struct target, in the order to hook them */
	struct buf user_targets;
	struct buf counters;
	struct perf_counters perf_counters;
	struct map words; /* see job_keep() */
	const struct view_ops *view; /* in place of the stream's own; or NULL */
	bool keeps_code;
	const char *output;
	struct picture picture;
	struct debug debug;
	struct ksyms ksyms;
	struct probe_spec probe_spec;
	u64 duration;
	u64 interval;
	u64 elapsed; /* of a capture that has ended */

	struct buf
		notes; /* strings for stderr, held back so that an error is one line */

	struct netlink nl;
	struct info info;
	struct stream stream;
};

#define COMMAND_SYMBOL(name) name##_command
extern const struct command ANALYSES(COMMAND_SYMBOL),
	OTHER_COMMANDS(COMMAND_SYMBOL);

/* Fills in @job from the words after argv[0], and counts its operands. Returns ERR_DONE after --help. */
int job_parse(struct job *job, int argc, char **argv);

static inline bool job_has(const struct job *job, const char *option)
{
	return settings_has(&job->settings, option);
}

/* Fails unless there are as many operands as the command takes. */
int job_count_operands(const struct job *job);

/* Reads the one operand, a process id. */
int job_pid_operand(const struct job *job, u32 *pid);

int job_add_target(struct job *job, const char *text, enum stk_hook_kind kind,
		   unsigned int flags);

/* Adds each operand as a target, and names it in the settings. */
int job_add_operands(struct job *job);

/* A copy of @text that lasts as long as @job. */
const char *job_keep(struct job *job, const char *text);
void job_forget_targets(struct job *job);

/* Adds a line to the notes. */
#define job_note(job, format, ...) \
	buf_printf(&(job)->notes, format "%c", ##__VA_ARGS__, '\0')

/* For a span: hooks these functions as @kind, if the kernel has them. The list ends with NULL. */
int job_add_optional(struct job *job, const char *const *names,
		     enum stk_hook_kind kind);

/* Notes @consequence, with the latest error as its reason. */
void job_note_error(struct job *job, const char *consequence);

/* If the kernel lacks @feature, notes @consequence with the reason. */
bool job_can_use(struct job *job, enum stk_feature feature,
		 const char *consequence);

/* Opens @nl and fills in @info. */
int job_connect(struct job *job);

/* Adds what tells the running kernel from others to the settings, and checks --symbols by it. */
int job_describe_symbols(struct job *job);
/* Checks --symbols against a recording, and makes it fit that one. */
int job_fit_symbols(struct job *job, const struct reader *reader);
/* Says so if a stream with these @settings will lack the kernel's names. */
void job_ask_for_symbols(const struct job *job,
			 const struct settings *settings);

/* Prints the notes, and the targets that were skipped. */
void job_print_notes(const struct job *job);

/* Adds the command and the machine to the settings. */
void job_describe(struct job *job);
/* Adds what a task dump can see on this kernel. */
void job_describe_dump(struct job *job);

/* Gives @stream its view or its file. The settings must be complete. */
int job_open_stream(struct job *job);

/* Gives @stream the view for @settings. */
int job_open_view(struct job *job, const struct settings *settings,
		  bool merging);

/* Whether the output is made of whole stacks: folded, or a flame graph. */
bool job_folds(const struct job *job);

/* Fails if user stacks could be neither shown nor recorded. */
int job_require_unwinder(const struct job *job);

/* Describes a capture of the stalls that last @threshold nanoseconds. */
int job_describe_stalls(struct job *job, u64 threshold);

/* Fails if -F or --period was given for targets that are not sampled. */
int job_check_rate(const struct job *job);

/* Checks -K and -U. Then, once connected, has the capture collect those stacks. */
int job_check_stacks(struct job *job);
int job_choose_stacks(struct job *job);

/* Gives the targets that are lines their matches, unless they have them. */
int job_find_lines(struct job *job);

/* Hooks all targets, in a capture that has not started. */
int job_hook(struct job *job, struct capture *capture);

/* Answers the offers of modules and of applications' events, which are held meanwhile. */
int job_answer(struct job *job, struct capture *capture);

/* Gives @stream its resolver. */
void job_resolve(struct job *job, bool is_live);

/* Dumps the tasks that a connected @job describes. */
int job_dump(struct job *job);

/* Puts the end, finishes the output and prints the totals. */
int job_end_stream(struct job *job);

/* Checks --sort, -K and -U, connects @job if it needs the module, and runs its capture. */
int job_capture(struct job *job);

/* Shows recordings. @adapt may refuse the first one's settings, or change them. */
int job_replay(struct job *job, char **paths, int count,
	       int (*adapt)(struct job *job, struct settings *settings));

/* For a command that makes no recording: sends stdout to the file of -o, if there is one. */
int job_redirect(struct job *job);

/* Prints the native stacks of @pid, as pstack does. Connects @job first. */
int job_pstack(struct job *job, u32 pid);

/* Prints the variables at the one operand. Needs no stk.ko. */
int job_list_variables(struct job *job, struct printer *out);

void job_free(struct job *job);

#endif /* STKCTL_CLI_COMMAND_H */
