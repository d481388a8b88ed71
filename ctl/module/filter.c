// SPDX-License-Identifier: GPL-2.0
/* Builds a filter from the user's words, and sends it to the module. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "module/filter.h"
#include "module/machine.h"
#include "util/error.h"
#include "util/parse.h"

static int add_entry(struct buf *list, const void *entry, size_t size)
{
	if (list->size / size == STK_MAX_IDS)
		return fail_usage(
			"a filter takes at most %d ids or names; try --cgroup",
			STK_MAX_IDS);
	buf_add(list, entry, size);
	return 0;
}

static int add_id(struct buf *list, const char *kind, const char *text)
{
	u64 number;
	u32 id;

	if (!parse_number(text, &number) || !number || number > INT_MAX)
		return fail_usage("'%s' is not a %s id; give a number above 0",
				  text, kind);
	id = number;
	return add_entry(list, &id, sizeof(id));
}

int filter_add_pid(struct filter *filter, const char *text)
{
	return add_id(&filter->pids, "process", text);
}

int filter_add_tid(struct filter *filter, const char *text)
{
	return add_id(&filter->tids, "thread", text);
}

int filter_add_comm(struct filter *filter, const char *text)
{
	char comm[STK_COMM_LEN] = {};

	if (!*text)
		return fail_usage(
			"--comm has an empty name; give names such as sshd,cron");
	/* The kernel shortens a task's name in the same way. */
	memcpy(comm, text, strnlen(text, sizeof(comm) - 1));
	return add_entry(&filter->comms, comm, sizeof(comm));
}

int filter_add_cpus(struct filter *filter, const char *text)
{
	const char *dash = strchrnul(text, '-');
	char *start __free(pointer) = xstrndup(text, dash - text);
	u64 cpu, last;

	if (!parse_number(start, &cpu) ||
	    !parse_number(*dash ? dash + 1 : start, &last) || cpu > last ||
	    last >= FILTER_MAX_CPUS)
		return fail_usage(
			"'%s' is not a CPU or a range; give a list such as 0,2-3",
			text);

	buf_fill(&filter->cpus, 0,
		 sub_u64((last / 32 + 1) * sizeof(u32), filter->cpus.size));
	for (; cpu <= last; cpu++)
		((u32 *)(void *)filter->cpus.data)[cpu / 32] |= 1U << cpu % 32;
	return 0;
}

bool filter_is_empty(const struct filter *filter)
{
	return !filter->pids.size && !filter->tids.size &&
	       !filter->comms.size && !filter->cpus.size && !filter->cgroup &&
	       !filter->offspring && !filter->not_self;
}

static bool is_listed(const struct buf *list, const void *entry, size_t size)
{
	size_t at;

	for (at = 0; at < list->size; at += size) {
		if (!memcmp(list->data + at, entry, size))
			return true;
	}
	return !list->size;
}

bool filter_passes(const struct filter *filter, const struct stk_event *head,
		   const struct stk_who *who)
{
	static const struct stk_who nobody;

	who = who ?: &nobody;
	return filter_has_cpu(filter, head->cpu) &&
	       is_listed(&filter->pids, &who->tgid, sizeof(u32)) &&
	       is_listed(&filter->tids, &who->tid, sizeof(u32)) &&
	       is_listed(&filter->comms, who->comm, STK_COMM_LEN);
}

static int check_cpus(const struct buf *cpus)
{
	unsigned int highest, limit;
	u32 word;

	if (!cpus->size)
		return 0;
	memcpy(&word, cpus->data + cpus->size - sizeof(word), sizeof(word));
	highest = cpus->size * CHAR_BIT - 1 - __builtin_clz(word);
	limit = machine_cpus();
	if (highest >= limit)
		return fail("there is no CPU %u; this machine has 0 to %u",
			    highest, limit - 1);
	return 0;
}

/* The module refuses these too, but cannot say which one of a list it was. */
static int check_ids(const struct buf *ids, const char *kind)
{
	const u32 *id;

	buf_for_each(id, ids) {
		if (kill(*id, 0) && errno == ESRCH)
			return fail(
				"no such %s in this pid namespace: %u; see 'stkctl tasks'",
				kind, *id);
	}
	return 0;
}

int filter_check(const struct filter *filter)
{
	int err = check_cpus(&filter->cpus);

	if (err)
		return err;
	err = check_ids(&filter->pids, "process");
	if (err)
		return err;
	return check_ids(&filter->tids, "thread");
}

static int open_if_cgroup(const char *mount, const char *group)
{
	struct statfs status;
	struct buf __free(buf) path = {};
	int fd;

	buf_printf(&path, "%s/%s", mount, group);
	fd = open(buf_str(&path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 &&
	    (fstatfs(fd, &status) || status.f_type != CGROUP2_SUPER_MAGIC)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* "/a" is tried below the mount too, since /proc/PID/cgroup writes it so. */
int filter_open_cgroup(const struct filter *filter)
{
	const char *group = filter->cgroup;
	int fd = *group == '/' ? open_if_cgroup("", group) : -1;
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	while (fd < 0 && mounts && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, "cgroup2"))
			fd = open_if_cgroup(mount->mnt_dir, group);
	}
	if (mounts)
		endmntent(mounts);
	if (fd < 0)
		return fail(
			"no cgroup2 group '%s'; give a directory of a mounted cgroup2 file system",
			group);
	return fd;
}

static void put_filter(const struct filter *filter, struct netlink *nl,
		       int cgroup)
{
	struct nlattr *nest = request_nest(nl, STK_A_FILTER);

	request_put_list(nl, STK_FILTER_A_PIDS, &filter->pids);
	request_put_list(nl, STK_FILTER_A_TIDS, &filter->tids);
	request_put_list(nl, STK_FILTER_A_COMMS, &filter->comms);
	request_put_list(nl, STK_FILTER_A_CPUS, &filter->cpus);
	if (cgroup >= 0)
		request_put_u32(nl, STK_FILTER_A_CGROUP_FD, cgroup);
	request_put_flag(nl, STK_FILTER_A_OFFSPRING, filter->offspring);
	request_put_flag(nl, STK_FILTER_A_NOT_SELF, filter->not_self);
	request_end_nest(nl, nest);
}

int filter_call(const struct filter *filter, struct netlink *nl,
		const struct info *info, const char *what)
{
	int err = filter_check(filter), cgroup __free(fd) = -1;

	if (!err && filter->offspring)
		err = info_require(info, STK_FEATURE_OFFSPRING);
	if (!err && filter->cgroup)
		err = info_require(info, STK_FEATURE_CGROUP);
	if (err)
		return err;
	if (filter->cgroup) {
		cgroup = filter_open_cgroup(filter);
		if (cgroup < 0)
			return cgroup;
	}

	if (!filter_is_empty(filter))
		put_filter(filter, nl, cgroup);
	return netlink_call(nl, what);
}

void filter_free(struct filter *filter)
{
	buf_free(&filter->pids);
	buf_free(&filter->tids);
	buf_free(&filter->comms);
	buf_free(&filter->cpus);
}
