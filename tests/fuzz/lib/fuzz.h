/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. A failure of any of these aborts. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "util/buf.h"

struct command;

/* Each target has this. It runs confined: open() finds only the files below. */
void fuzz(const u8 *data, size_t size);

/* A directory that is empty but for what fuzz_file() has put there. */
const char *fuzz_root(void);
/* Writes a file there, and its directories. The path lasts until the next call. */
const char *fuzz_file(const char *name, const void *data, size_t size);
/* A descriptor of a file that has no name. It lasts until the next call. */
int fuzz_fd(const void *data, size_t size);

/*
 * Runs @command as main() does, with fuzz_root() as its --sysroot, and checks what it prints.
 * Spaces separate the @words, and "FILE" stands for the file of fuzz_fd().
 */
void fuzz_command(const struct command *command, const char *words);

/* Checks that stdout has had no control characters, and empties it. */
void fuzz_check_output(void);

/* Prints the message of @err, if it has one. Returns whether all went well. */
bool fuzz_ok(int err);

/* For a promise that the code under test makes. */
#define fuzz_require(condition) \
	((condition) ? (void)0 : fuzz_broken(#condition, __FILE__, __LINE__))
__attribute__((noreturn)) void fuzz_broken(const char *what, const char *file,
					   int line);

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room,
			       unsigned int seed);
__attribute__((weak)) size_t LLVMFuzzerMutate(u8 *data, size_t size,
					      size_t room);

#endif /* FUZZ_FUZZ_H */
