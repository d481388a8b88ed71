// SPDX-License-Identifier: GPL-2.0
/* Reads a command line, and prints help, from a command's tables of options. */
#include <getopt.h>
#include <stdio.h>

#include "cli/command.h"

#define FIRST_LONG_ONLY 256
#define HELP_COLUMN 30

/* An option as a command has it: with the letter that the command gives it. */
struct entry {
	const struct opt *opt;
	char letter;
	int code; /* from getopt_long() */
};

struct parser {
	struct buf entries;
	struct buf letters;
	struct buf longs; /* struct option */
};

static const struct opt help_option = OPT_FLAG('h', "help", "Print this help");

static char letter_for(const struct command *command, const struct opt *shared)
{
	const struct opt *opt;

	for (opt = command->options[0]; opt && opt->name; opt++) {
		if (!strcmp(opt->name, shared->name))
			return opt->letter;
	}
	return shared->letter;
}

static void add_option(struct parser *parser, const struct command *command,
		       const struct opt *opt)
{
	struct entry entry = { .opt = opt, .letter = letter_for(command, opt) };
	struct option option = { .name = opt->name, .has_arg = !!opt->value };
	int index = buf_count(&parser->entries, entry);

	entry.code = entry.letter ?: FIRST_LONG_ONLY + index;
	option.val = entry.code;
	buf_add(&parser->entries, &entry, sizeof(entry));
	buf_add(&parser->longs, &option, sizeof(option));
	if (entry.letter) {
		buf_add_char(&parser->letters, entry.letter);
		buf_add_str(&parser->letters, opt->value ? ":" : "");
	}
}

static void build(struct parser *parser, const struct command *command)
{
	const struct opt *opt;
	size_t i;

	/* This keeps getopt quiet, and sets a missing value apart. */
	buf_add_char(&parser->letters, ':');
	for (i = 0; i < MAX_OPTION_TABLES; i++) {
		for (opt = command->options[i]; opt && opt->name; opt++) {
			if (opt->help)
				add_option(parser, command, opt);
		}
	}
	add_option(parser, command, &help_option);
	buf_fill(&parser->longs, 0, sizeof(struct option));
}

static int print_help(const struct parser *parser,
		      const struct command *command)
{
	const struct entry *entry;

	printf("Usage: stkctl %s [OPTION]...%s%s%s\n%s.\n\nOptions:\n",
	       command->name, *command->operands ? " " : "", command->operands,
	       command->runs_program ? " [-- PROGRAM [ARG]...]" : "",
	       command->summary);
	buf_for_each(entry, &parser->entries) {
		const struct opt *opt = entry->opt;
		int width = entry->letter ? printf("  -%c,", entry->letter) :
					    printf("     ");

		width += printf(" --%s %s", opt->name, opt->value ?: "");
		printf("%*s%s\n", (int)sub_u64(HELP_COLUMN, width), "",
		       opt->help);
	}
	printf("\nExamples:\n%s", command->examples);
	return ERR_DONE;
}

static const struct opt *find(const struct parser *parser, int code)
{
	const struct entry *entry;

	buf_for_each(entry, &parser->entries) {
		if (entry->code == code)
			return entry->opt;
	}
	return NULL;
}

static int refuse(const struct parser *parser, const char *command,
		  const char *word)
{
	const struct opt *opt = find(parser, optopt);
	const char letter[] = { '-', optopt, '\0' };

	if (opt)
		return fail_usage("--%s takes %s; see 'stkctl %s --help'",
				  opt->name, opt->value ?: "no value", command);
	return fail_usage("%s has no option '%s'; see 'stkctl %s --help'",
			  command, optopt ? letter : word, command);
}

static int read_options(struct parser *parser, struct job *job, int argc,
			char **argv)
{
	int code, err = 0;

	optind = 0;
	while (!err &&
	       (code = getopt_long(argc, argv, buf_str(&parser->letters),
				   (void *)parser->longs.data, NULL)) >= 0) {
		const struct opt *opt = find(parser, code);

		if (!opt)
			err = refuse(parser, job->command->name,
				     argv[optind - 1]);
		else if (opt == &help_option)
			err = print_help(parser, job->command);
		else if (opt->set)
			err = opt->set(job, opt, optarg);
		else
			settings_set(&job->settings, opt->name, "1");
	}
	job->operands = argv + optind;
	job->nr_operands = argc - optind;
	return err;
}

int job_parse(struct job *job, int argc, char **argv)
{
	struct parser parser = {};
	int i, err;

	for (i = 1; i < argc && job->command->runs_program; i++) {
		if (strcmp(argv[i], "--"))
			continue;
		if (i + 1 == argc)
			return fail_usage("name a program to run after '--'");
		job->program = argv + i + 1;
		job->debug.program = job->program;
		argc = i;
	}

	build(&parser, job->command);
	err = read_options(&parser, job, argc, argv);
	buf_free(&parser.entries);
	buf_free(&parser.letters);
	buf_free(&parser.longs);
	if (!err && job->output &&
	    !strcmp(settings_get(&job->settings, "format"), "flame"))
		return fail_usage(
			"-o writes a recording in place of the flame graph; leave it out, or draw that with 'stkctl flame'");
	if (!err && job_has(job, "all") && !job->program)
		return fail_usage(
			"--all goes with '-- PROGRAM'; leave it out to trace all tasks");
	if (err || job->command->counts_operands)
		return err;
	return job_count_operands(job);
}
