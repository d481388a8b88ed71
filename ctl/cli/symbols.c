// SPDX-License-Identifier: GPL-2.0
/* --symbols: reads its file, and holds that against the running kernel or a recording. */
#include <elf.h>
#include <fcntl.h>

#include "cli/options.h"
#include "elf/vmlinux.h"
#include "module/landmarks.h"
#include "module/machine.h"
#include "record/reader.h"
#include "record/system_map.h"
#include "util/file.h"

int opt_set_symbols(struct job *job, const struct opt *opt, const char *value)
{
	struct ksyms *ksyms = &job->ksyms;
	struct buf __free(buf) head = {};
	int fd __free(fd) = -1, err;

	if (ksyms->path || !*value)
		return fail_usage("give --symbols exactly one FILE");
	ksyms->path = value;
	job->stream.ksyms = ksyms;

	fd = open(value, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return fail(
			"cannot open %s: %m; give --symbols the kernel's System.map or vmlinux",
			value);
	err = file_read(fd, value, &head, SELFMAG);
	if (err)
		return err;
	err = strcmp(buf_str(&head), ELFMAG) ?
		      system_map_read(ksyms, fd, &head) :
		      vmlinux_read(ksyms, fd);
	if (err)
		return err;
	return ksyms_finish(ksyms);
}

int job_describe_symbols(struct job *job)
{
	struct settings *settings = &job->settings;
	int err = landmarks_describe(&job->nl, settings);

	/* Without --symbols, they only go into the recording. */
	if (!job->stream.ksyms) {
		err = 0;
		if (info_has(&job->info, STK_FEATURE_NAMES) &&
		    info_needs(&job->info, STK_FEATURE_NAMES))
			settings_set(settings, "nameless", "1");
	} else if (!err) {
		machine_describe(settings);
		err = ksyms_fit(job->stream.ksyms, settings,
				"the running kernel");
	}
	if (machine_hides_addresses())
		settings_set(settings, "landmarks", "");
	return err;
}

int job_fit_symbols(struct job *job, const struct reader *reader)
{
	struct buf __free(buf) whose = {};

	if (!job->stream.ksyms)
		return 0;
	buf_printf(&whose, "the kernel that made %s", reader->name);
	return ksyms_fit(job->stream.ksyms, &reader->settings, buf_str(&whose));
}

void job_ask_for_symbols(const struct job *job, const struct settings *settings)
{
	if (!job->stream.ksyms && settings_has(settings, "nameless") &&
	    !settings_has(settings, "user-stacks-only") &&
	    !analysis_hides_kernel(settings))
		notice("the kernel has no kallsyms, so its functions have no names; give its System.map or vmlinux with --symbols");
}
