// SPDX-License-Identifier: GPL-2.0
/* Picks the command, runs it, and turns its result into an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stk/version.h>
#include <unistd.h>

#include "cli/command.h"
#include "util/progress.h"

#define COMMAND_ROW(name) (&name##_command)

static const struct command *const commands[] = {
	ANALYSES(COMMAND_ROW),
	OTHER_COMMANDS(COMMAND_ROW),
};

static const struct command *find_command(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	}
	return NULL;
}

static void print_help(void)
{
	size_t i;

	puts("Usage: stkctl COMMAND [OPTION]...\n"
	     "Show stacks and call timing, through the module stk.ko.\n\n"
	     "Commands:");
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-12s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nExamples:\n"
	     "  stkctl stackcount ip_rcv       who calls it\n"
	     "  stkctl funcgraph -m3 ip_rcv    what it calls, and for how long\n"
	     "  stkctl tasks --state D         what is stuck, and where\n\n"
	     "'stkctl COMMAND --help' lists a command's options.\n"
	     "'stkctl --version' prints the version.");
}

static int run(const struct command *command, int argc, char **argv)
{
	struct job job = { .command = command };
	int err = job_parse(&job, argc, argv);

	if (!err)
		err = command->run(&job);
	job_free(&job);
	return err;
}

static int dispatch(int argc, char **argv)
{
	const struct command *command = find_command(basename(argv[0]));

	if (argc == 2 && !strcmp(argv[1], "--version")) {
		puts("stkctl " STK_VERSION);
		return 0;
	}
	if (command && command->has_symlink)
		return run(command, argc, argv);
	if (argc < 2)
		return fail_usage("name a command; see 'stkctl --help'");
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
	    !strcmp(argv[1], "help")) {
		print_help();
		return 0;
	}
	command = find_command(argv[1]);
	if (!command)
		return fail_usage("unknown command '%s'; see 'stkctl --help'",
				  argv[1]);
	return run(command, argc - 1, argv + 1);
}

static void do_nothing(int signal)
{
}

static void prepare_output(void)
{
	int fd;

	/* Let write() report these. Unlike SIG_IGN, exec() undoes a handler. */
	signal(SIGPIPE, do_nothing);
	signal(SIGXFSZ, do_nothing);

	/* If stdout is closed, a socket must not take its place. */
	do {
		fd = open("/", O_RDONLY | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	int err;

	prepare_output();
	err = dispatch(argc, argv);
	progress_clear();
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		err = fail("cannot write the output: %m");

	if (err == ERR_FAILED || err == ERR_USAGE)
		notice("%s", error_message());
	return err == ERR_DONE ? 0 : -err;
}
