// SPDX-License-Identifier: GPL-2.0
/* Asks /proc, /sys and system calls about the running kernel. */
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "module/machine.h"
#include "util/error.h"
#include "util/file.h"

#define MEMORY_SHARE 128 /* all buffers together take this fraction */
#define SMALLEST_DEFAULT (64U << 10)
#define LARGEST_DEFAULT (4U << 20)

enum lockdown machine_lockdown(void)
{
	char line[128];

	if (!file_read_line("/sys/kernel/security/lockdown", line,
			    sizeof(line)))
		return LOCKDOWN_NONE;
	if (strstr(line, "[confidentiality]"))
		return LOCKDOWN_CONFIDENTIALITY;
	return strstr(line, "[integrity]") ? LOCKDOWN_INTEGRITY : LOCKDOWN_NONE;
}

static bool has_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3,
	};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective &
		       CAP_TO_MASK(capability);
}

bool machine_is_admin(void)
{
	char line[128];

	if (!has_capability(CAP_SYS_ADMIN))
		return false;
	/* The initial namespace maps every id. */
	return !file_read_line("/proc/self/uid_map", line, sizeof(line)) ||
	       strstr(line, " 4294967295");
}

static int read_sysctl(const char *path, int fallback)
{
	char line[16];

	return file_read_line(path, line, sizeof(line)) ? atoi(line) : fallback;
}

bool machine_hides_addresses(void)
{
	int level = read_sysctl("/proc/sys/kernel/kptr_restrict", 0);

	if (level > 1)
		return true;
	if (has_capability(CAP_SYSLOG))
		return false;
	return level ||
	       read_sysctl("/proc/sys/kernel/perf_event_paranoid", 2) > 1;
}

static bool file_has(const char *path, const char *word)
{
	struct buf __free(buf) text = {};

	file_read_all(path, &text);
	return text.size && memmem(text.data, text.size, word, strlen(word));
}

bool machine_hides_steal(void)
{
	char line[256];
	u64 steal = 0;

	if (file_read_line("/proc/stat", line, sizeof(line)))
		sscanf(line, "cpu %*s %*s %*s %*s %*s %*s %*s %llu", &steal);
	return !steal &&
	       (file_has("/proc/cpuinfo", " hypervisor") ||
		file_has("/sys/firmware/devicetree/base/compatible", "virt") ||
		file_has("/sys/class/dmi/id/sys_vendor", "QEMU"));
}

unsigned int machine_cpus(void)
{
	char line[256];
	unsigned int highest;
	size_t last;

	if (file_read_line("/sys/devices/system/cpu/possible", line,
			   sizeof(line))) {
		last = strlen(line);
		while (last && !strchr(",-", line[last - 1]))
			last--;
		if (sscanf(line + last, "%u", &highest) == 1)
			return highest + 1;
	}
	return get_nprocs_conf();
}

u32 machine_buffer_size(void)
{
	u32 size = LARGEST_DEFAULT;
	struct sysinfo info;
	u64 share = 0;

	if (!sysinfo(&info))
		share = (u64)info.totalram * info.mem_unit / MEMORY_SHARE /
			get_nprocs();
	while (size > share && size > SMALLEST_DEFAULT)
		size /= 2;
	return size;
}

void machine_describe(struct settings *settings)
{
	/* Under linux32 a 64-bit kernel gives a 32-bit machine's name. */
	int persona = personality(PER_LINUX);
	struct utsname names = {};
	bool wide;

	uname(&names);
	if (persona >= 0)
		personality(persona);
	wide = sizeof(long) == 8 || strstr(names.machine, "64") ||
	       !strcmp(names.machine, "s390x");

	settings_set(settings, "release", names.release);
	settings_set(settings, "machine", names.machine);
	settings_set_number(settings, "word-bits", wide ? 64 : 32);
	settings_set_number(settings, "cpus", machine_cpus());
}

int machine_explain_no_access(void)
{
	if (!machine_is_admin())
		return fail(
			"not root; use sudo, since stk needs CAP_SYS_ADMIN outside any user namespace");
	if (machine_lockdown() != LOCKDOWN_NONE)
		return fail(
			"the kernel is in lockdown, which forbids tracing; boot with lockdown=integrity or without it");
	return fail(
		"permission denied, even to root; look for a security module's denial in the audit log");
}

unsigned int machine_word_size(void)
{
	struct settings __free(settings) settings = {};

	machine_describe(&settings);
	return settings_number(&settings, "word-bits") / 8;
}
