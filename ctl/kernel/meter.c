// SPDX-License-Identifier: GPL-2.0
/* Opens perf's counters for the threads or CPUs of a filter, and adds them up. */
#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel/counter.h"
#include "kernel/machine.h"
#include "kernel/meter.h"
#include "util/error.h"
#include "util/file.h"

#define READ_FORMAT \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct reading {
	u64 value;
	u64 enabled;
	u64 running;
};

/* A counter on one thread or CPU. */
struct dial {
	int fd;
	int cpu; /* or -1 */
	struct reading last;
};

struct meter {
	const char *name;
	u16 flags; /* COUNT_* */
	int refusal; /* the latest errno */
	struct perf_event_attr attr;
	struct buf dials;
	struct rec_count new; /* what has been read, and not put; last, for its name */
};

bool meters_can_follow(const struct filter *filter)
{
	int kinds = !!filter->pids.size + !!filter->tids.size +
		    filter->offspring + (filter->cgroup || filter->cpus.size);

	return kinds <= 1 && !filter->comms.size;
}

static bool has_perf(void)
{
	return !access("/proc/sys/kernel/perf_event_paranoid", F_OK);
}

static int open_event(struct perf_event_attr *attr, int pid, int cpu,
		      unsigned long flags)
{
	int fd;

	do {
		fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1,
			     flags | PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && file_allow_more());
	return fd;
}

static int add_dial(struct meter *meter, int pid, int cpu, unsigned long flags)
{
	struct dial dial = { .fd = open_event(&meter->attr, pid, cpu, flags),
			     .cpu = cpu };

	if (dial.fd >= 0) {
		buf_add(&meter->dials, &dial, sizeof(dial));
		return 0;
	}
	/* A thread that has just exited, a CPU that is offline, or a counter that is missing. */
	meter->refusal = errno;
	if (errno == ESRCH || errno == ENODEV || errno == ENOENT ||
	    errno == EOPNOTSUPP || errno == EINVAL || errno == ENXIO ||
	    !has_perf())
		return 0;
	if (errno == EACCES || errno == EPERM)
		return machine_explain_no_access();
	return fail(
		"cannot count %s: %m; name fewer counters or threads, or raise 'ulimit -Hn'",
		meter->name);
}

/* The list is read first, since a thread that is born later inherits its parent's counter. */
static int add_process(struct meter *meter, u32 pid)
{
	char path[sizeof("/proc/4294967295/task")];
	const struct dirent *entry;
	struct buf tids = {};
	const int *tid;
	DIR *threads;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	threads = opendir(path);
	if (!threads)
		return fail(
			"cannot list the threads of %u: %m; is it still there?",
			pid);
	/* cppcheck-suppress readdirCalled ; the stream is not shared */
	while ((entry = readdir(threads))) {
		int id = atoi(entry->d_name);

		if (id > 0)
			buf_add(&tids, &id, sizeof(id));
	}
	closedir(threads);
	buf_for_each(tid, &tids)
		err = err ?: add_dial(meter, *tid, -1, 0);
	buf_free(&tids);
	return err;
}

/* Since Linux 5.13. */
static bool can_inherit_by_thread(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.disabled = 1,
					.inherit = 1,
					.inherit_thread = 1 };
	int fd = open_event(&attr, 0, -1, 0);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static int open_dummy(int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = READ_FORMAT,
	};

	return open_event(&attr, -1, cpu, 0);
}

static void watch_cpus(struct meters *meters, const struct filter *filter)
{
	int cpu, count = machine_cpus();

	meters->filter = filter;
	for (cpu = 0; cpu < count; cpu++) {
		struct dial dummy = { .cpu = cpu };

		if (!filter_has_cpu(filter, cpu))
			continue;
		dummy.fd = open_dummy(cpu);
		buf_add(&meters->cpus, &dummy, sizeof(dummy));
	}
}

static int add_cpus(struct meter *meter, const struct filter *filter,
		    unsigned int cpu, unsigned int end)
{
	int cgroup = filter->cgroup ? filter_open_cgroup(filter) : -1, err = 0;

	if (filter->cgroup && cgroup < 0)
		return cgroup;
	for (; !err && cpu < end; cpu++) {
		if (filter_has_cpu(filter, cpu))
			err = add_dial(meter, cgroup, cpu,
				       filter->cgroup ? PERF_FLAG_PID_CGROUP :
							0);
	}
	if (cgroup >= 0)
		close(cgroup);
	return err;
}

/* An id that is given twice must not count twice. */
static bool is_repeated(const struct buf *ids, const u32 *id)
{
	const u32 *other = (const void *)ids->data;

	while (*other != *id)
		other++;
	return other != id;
}

static int add_dials(struct meters *meters, struct meter *meter,
		     const struct filter *filter)
{
	const struct buf *ids = filter->pids.size ? &filter->pids :
						    &filter->tids;
	const u32 *id;
	int err = 0;

	if (filter->offspring) {
		meter->attr.inherit = 1;
		meter->attr.enable_on_exec = 1;
		return add_dial(meter, 0, -1, 0);
	}
	if (filter->pids.size) {
		meter->attr.inherit = 1;
		meter->attr.inherit_thread = can_inherit_by_thread();
	}
	buf_for_each(id, ids) {
		if (!err && !is_repeated(ids, id))
			err = filter->pids.size ? add_process(meter, *id) :
						  add_dial(meter, *id, -1, 0);
	}
	if (meter->dials.size && meter->attr.inherit &&
	    !meter->attr.inherit_thread)
		meter->flags |= COUNT_AT_MOST;
	if (ids->size)
		return err;
	if (!meters->filter)
		watch_cpus(meters, filter);
	return add_cpus(meter, filter, 0, machine_cpus());
}

/* A counter that opens nowhere may be missing, or have nothing to count. */
static int blame_filter(const struct meter *meter, const struct filter *filter)
{
	bool is_software = meter->attr.type == PERF_TYPE_SOFTWARE;

	if (meter->refusal == ESRCH)
		return fail("cannot count %s: the process has exited",
			    meter->name);
	if (is_software && meter->refusal == ENODEV)
		return fail(
			"cannot count %s: those CPUs are offline; name others",
			meter->name);
	if (is_software && filter->cgroup && has_perf())
		return fail(
			"cannot count %s in that cgroup; it needs CONFIG_CGROUP_PERF, and its controller in cgroup2",
			meter->name);
	return 0;
}

int meters_add(struct meters *meters, const char *name,
	       const struct match *match, const struct filter *filter)
{
	struct meter *meter;
	int err;

	buf_for_each(meter, &meters->all) {
		if (!strcmp(meter->name, match->name))
			return 0;
	}
	meter = buf_fill(&meters->all, 0, sizeof(*meter));
	meter->name = name;
	meter->attr = (struct perf_event_attr){
		.type = match->counter_type,
		.size = sizeof(meter->attr),
		.config = match->address,
		.read_format = READ_FORMAT,
		.disabled = 1,
	};
	if (match->counter_type == STK_COUNTER_CLOCK) {
		meter->attr.type = PERF_TYPE_SOFTWARE;
		meter->attr.config = strcmp(match->name, COUNTER_CLOCK) ?
					     PERF_COUNT_SW_TASK_CLOCK :
					     PERF_COUNT_SW_CPU_CLOCK;
		meter->flags = COUNT_TIME;
	}
	err = filter_check(filter) ?: add_dials(meters, meter, filter);
	if (err || meter->dials.size)
		return err;
	meter->flags |= COUNT_UNSUPPORTED;
	return blame_filter(meter, filter);
}

int meters_start(struct meters *meters, const struct filter *filter)
{
	const struct meter *meter;
	const struct dial *dial;

	buf_for_each(meter, &meters->all) {
		buf_for_each(dial, &meter->dials) {
			if (!filter->offspring &&
			    ioctl(dial->fd, PERF_EVENT_IOC_ENABLE, 0))
				return fail("cannot start %s: %m", meter->name);
		}
	}
	return 0;
}

void meters_stop(struct meters *meters)
{
	const struct meter *meter;
	const struct dial *dial;

	pthread_mutex_lock(&meters->lock);
	meters->stopped = true;
	buf_for_each(meter, &meters->all) {
		buf_for_each(dial, &meter->dials)
			ioctl(dial->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
	pthread_mutex_unlock(&meters->lock);
}

int count_put(struct stream *stream, const struct rec_count *count,
	      const char *name)
{
	struct buf record = {};
	int err;

	buf_add(&record, count, sizeof(*count));
	buf_add(&record, name, strlen(name) + 1);
	record_seal(&record, REC_COUNT);
	((struct stk_header *)record.data)->flags = count->header.flags;
	err = stream_put(stream, (const void *)record.data);
	buf_free(&record);
	return err;
}

/* Each is scaled by its own share of the time, since threads and CPUs differ in that. */
static int read_dial(struct dial *dial, struct rec_count *sum)
{
	u64 value, enabled, running;
	struct reading now;

	if (read(dial->fd, &now, sizeof(now)) != sizeof(now))
		return fail("cannot read a counter: %m");
	value = sub_u64(now.value, dial->last.value);
	enabled = sub_u64(now.enabled, dial->last.enabled);
	running = sub_u64(now.running, dial->last.running);
	dial->last = now;
	sum->value += running && running < enabled ?
			      (u64)((double)value * enabled / running) :
			      value;
	sum->enabled += enabled;
	sum->running += min_u64(running, enabled);
	return 0;
}

/* perf takes the counters off a CPU that goes offline, for good. Their time then stands still. */
static bool has_come_online(struct dial *dummy)
{
	struct reading first, second;

	if (dummy->fd >= 0) {
		if (read(dummy->fd, &first, sizeof(first)) > 0 &&
		    read(dummy->fd, &second, sizeof(second)) > 0 &&
		    second.enabled != first.enabled)
			return false;
		close(dummy->fd);
	}
	dummy->fd = open_dummy(dummy->cpu);
	return dummy->fd >= 0;
}

static int renew(struct meters *meters, struct meter *meter, int cpu)
{
	struct dial *dial;

	buf_for_each(dial, &meter->dials) {
		int err;

		if (dial->cpu != cpu)
			continue;
		err = read_dial(dial, &meter->new);
		if (err)
			return err;
		close(dial->fd);
		meter->dials.size -= sizeof(*dial);
		memmove(dial, meter->dials.data + meter->dials.size,
			sizeof(*dial));
		break;
	}
	meter->new.header.flags |= COUNT_AT_LEAST;
	meter->attr.disabled = meters->stopped;
	return add_cpus(meter, meters->filter, cpu, cpu + 1);
}

static int follow_cpus(struct meters *meters)
{
	struct meter *meter;
	struct dial *dummy;
	int err = 0;

	buf_for_each(dummy, &meters->cpus) {
		if (!has_come_online(dummy))
			continue;
		pthread_mutex_lock(&meters->lock);
		buf_for_each(meter, &meters->all) {
			if (!err && !(meter->flags & COUNT_UNSUPPORTED))
				err = renew(meters, meter, dummy->cpu);
		}
		pthread_mutex_unlock(&meters->lock);
	}
	return err;
}

int meters_put(struct meters *meters, struct stream *stream)
{
	int err = follow_cpus(meters);
	struct meter *meter;
	struct dial *dial;

	buf_for_each(meter, &meters->all) {
		buf_for_each(dial, &meter->dials)
			err = err ?: read_dial(dial, &meter->new);
		meter->new.header.flags |= meter->flags;
		err = err ?: count_put(stream, &meter->new, meter->name);
		meter->new = (struct rec_count){};
	}
	return err;
}

void meters_free(struct meters *meters)
{
	struct meter *meter;
	struct dial *dial;

	buf_for_each(meter, &meters->all) {
		buf_for_each(dial, &meter->dials)
			close(dial->fd);
		buf_free(&meter->dials);
	}
	buf_free(&meters->all);
	buf_for_each(dial, &meters->cpus) {
		if (dial->fd >= 0)
			close(dial->fd);
	}
	buf_free(&meters->cpus);
}
