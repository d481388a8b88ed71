// SPDX-License-Identifier: GPL-2.0
/* Opens perf's counters for the threads or CPUs of a filter, and adds them up. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "target/counter.h"
#include "module/machine.h"
#include "target/perf_counter.h"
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
struct event_fd {
	int fd;
	int cpu; /* or -1 */
	struct reading last;
};

struct perf_counter {
	const char *name;
	u16 flags; /* COUNT_* */
	int refusal; /* the latest errno */
	struct perf_event_attr attr;
	struct buf events;
	struct rec_count new; /* what has been read, and not put; last, for its name */
};

bool perf_counters_can_follow(const struct filter *filter)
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
		fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags);
	} while (fd < 0 && errno == EMFILE && file_allow_more());
	/* Before Linux 3.14, the call has no flag for this. */
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

static int add_event_fd(struct perf_counter *perf_counter, int pid, int cpu,
			unsigned long flags)
{
	struct event_fd event_fd = { .fd = open_event(&perf_counter->attr, pid,
						      cpu, flags),
				     .cpu = cpu };

	if (event_fd.fd >= 0) {
		buf_add(&perf_counter->events, &event_fd, sizeof(event_fd));
		return 0;
	}
	/* A thread that has just exited, a CPU that is offline, or a counter that is missing. */
	perf_counter->refusal = errno;
	if (errno == ESRCH || errno == ENODEV || errno == ENOENT ||
	    errno == EOPNOTSUPP || errno == EINVAL || errno == ENXIO ||
	    !has_perf())
		return 0;
	if (errno == EACCES || errno == EPERM)
		return machine_explain_no_access();
	return fail(
		"cannot count %s: %m; name fewer counters or threads, or raise 'ulimit -Hn'",
		perf_counter->name);
}

/* The list is read first, since a thread that is born later inherits its parent's counter. */
static int add_process(struct perf_counter *perf_counter, u32 pid)
{
	char path[sizeof("/proc/4294967295/task")];
	struct buf __free(buf) tids = {};
	const int *tid;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	if (!file_list_numbers(path, &tids))
		return fail(
			"cannot list the threads of %u: %m; is it still there?",
			pid);
	buf_for_each(tid, &tids) {
		if (!err)
			err = add_event_fd(perf_counter, *tid, -1, 0);
	}
	return err;
}

/* The flag inherit_thread, which headers before Linux 5.13 have no name for. */
static void inherit_by_thread(struct perf_event_attr *attr)
{
	struct {
		u64 older : 35, inherit_thread : 1, newer : 28;
	} flags;
	void *at = (char *)attr +
		   offsetof(struct perf_event_attr, read_format) +
		   sizeof(attr->read_format);

	memcpy(&flags, at, sizeof(flags));
	flags.inherit_thread = 1;
	memcpy(at, &flags, sizeof(flags));
}

static bool can_inherit_by_thread(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.disabled = 1,
					.inherit = 1 };
	int fd __free(fd) = -1;

	inherit_by_thread(&attr);
	fd = open_event(&attr, 0, -1, 0);
	return fd >= 0;
}

/* Only its time is of use. PERF_COUNT_SW_DUMMY would need Linux 3.12. */
static int open_dummy(int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_EMULATION_FAULTS,
		.read_format = READ_FORMAT,
	};

	return open_event(&attr, -1, cpu, 0);
}

static void watch_cpus(struct perf_counters *perf_counters,
		       const struct filter *filter)
{
	int cpu, count = machine_cpus();

	perf_counters->filter = filter;
	for (cpu = 0; cpu < count; cpu++) {
		struct event_fd dummy = { .cpu = cpu };

		if (!filter_has_cpu(filter, cpu))
			continue;
		dummy.fd = open_dummy(cpu);
		buf_add(&perf_counters->cpus, &dummy, sizeof(dummy));
	}
}

static int add_cpus(struct perf_counter *perf_counter,
		    const struct filter *filter, unsigned int cpu,
		    unsigned int end)
{
	int cgroup __free(fd) = filter->cgroup ? filter_open_cgroup(filter) :
						 -1;
	int err = 0;

	if (filter->cgroup && cgroup < 0)
		return cgroup;
	for (; !err && cpu < end; cpu++) {
		if (filter_has_cpu(filter, cpu))
			err = add_event_fd(perf_counter, cgroup, cpu,
					   filter->cgroup ?
						   PERF_FLAG_PID_CGROUP :
						   0);
	}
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

static int add_events(struct perf_counters *perf_counters,
		      struct perf_counter *perf_counter,
		      const struct filter *filter)
{
	const struct buf *ids = filter_ids(filter);
	bool counts_children = false;
	const u32 *id;
	int err = 0;

	if (filter->offspring) {
		perf_counter->attr.inherit = 1;
		perf_counter->attr.enable_on_exec = 1;
		return add_event_fd(perf_counter, 0, -1, 0);
	}
	if (filter->pids.size) {
		perf_counter->attr.inherit = 1;
		counts_children = !can_inherit_by_thread();
		if (!counts_children)
			inherit_by_thread(&perf_counter->attr);
	}
	buf_for_each(id, ids) {
		if (!err && !is_repeated(ids, id))
			err = filter->pids.size ?
				      add_process(perf_counter, *id) :
				      add_event_fd(perf_counter, *id, -1, 0);
	}
	if (perf_counter->events.size && counts_children)
		perf_counter->flags |= COUNT_AT_MOST;
	if (ids->size)
		return err;
	if (!perf_counters->filter)
		watch_cpus(perf_counters, filter);
	return add_cpus(perf_counter, filter, 0, machine_cpus());
}

/* A counter that opens nowhere may be missing, or have nothing to count. */
static int blame_filter(const struct perf_counter *perf_counter,
			const struct filter *filter)
{
	bool is_software = perf_counter->attr.type == PERF_TYPE_SOFTWARE;

	if (perf_counter->refusal == ESRCH)
		return fail("cannot count %s: the process has exited",
			    perf_counter->name);
	if (is_software && perf_counter->refusal == ENODEV)
		return fail(
			"cannot count %s: those CPUs are offline; name others",
			perf_counter->name);
	if (is_software && filter->cgroup && has_perf())
		return fail(
			"cannot count %s in that cgroup; it needs CONFIG_CGROUP_PERF, and its controller in cgroup2",
			perf_counter->name);
	return 0;
}

int perf_counters_add(struct perf_counters *perf_counters, const char *name,
		      const struct match *match, const struct filter *filter)
{
	struct perf_counter *perf_counter;
	int err;

	buf_for_each(perf_counter, &perf_counters->all) {
		if (!strcmp(perf_counter->name, match->name))
			return 0;
	}
	perf_counter = buf_fill(&perf_counters->all, 0, sizeof(*perf_counter));
	perf_counter->name = name;
	perf_counter->attr = (struct perf_event_attr){
		.type = match->counter_type,
		.size = sizeof(perf_counter->attr),
		.config = match->address,
		.read_format = READ_FORMAT,
		.disabled = 1,
	};
	if (match->counter_type == STK_COUNTER_CLOCK) {
		perf_counter->attr.type = PERF_TYPE_SOFTWARE;
		perf_counter->attr.config = strcmp(match->name, COUNTER_CLOCK) ?
						    PERF_COUNT_SW_TASK_CLOCK :
						    PERF_COUNT_SW_CPU_CLOCK;
		perf_counter->flags = COUNT_TIME;
	}
	err = filter_check(filter);
	if (err)
		return err;
	err = add_events(perf_counters, perf_counter, filter);
	if (err || perf_counter->events.size)
		return err;
	perf_counter->flags |= COUNT_UNSUPPORTED;
	return blame_filter(perf_counter, filter);
}

int perf_counters_start(struct perf_counters *perf_counters,
			const struct filter *filter)
{
	const struct perf_counter *perf_counter;
	const struct event_fd *event_fd;

	buf_for_each(perf_counter, &perf_counters->all) {
		buf_for_each(event_fd, &perf_counter->events) {
			if (!filter->offspring &&
			    ioctl(event_fd->fd, PERF_EVENT_IOC_ENABLE, 0))
				return fail("cannot start %s: %m",
					    perf_counter->name);
		}
	}
	return 0;
}

void perf_counters_stop(struct perf_counters *perf_counters)
{
	const struct perf_counter *perf_counter;
	const struct event_fd *event_fd;

	pthread_mutex_lock(&perf_counters->lock);
	perf_counters->stopped = true;
	buf_for_each(perf_counter, &perf_counters->all) {
		buf_for_each(event_fd, &perf_counter->events)
			ioctl(event_fd->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
	pthread_mutex_unlock(&perf_counters->lock);
}

int count_put(struct stream *stream, const struct rec_count *count,
	      const char *name)
{
	struct buf __free(buf) record = {};

	buf_add(&record, count, sizeof(*count));
	buf_add(&record, name, strlen(name) + 1);
	record_seal(&record, REC_COUNT)->flags = count->header.flags;
	return stream_put(stream, (const void *)record.data);
}

/* Each is scaled by its own share of the time, since threads and CPUs differ in that. */
static int read_event_fd(struct event_fd *event_fd, struct rec_count *sum)
{
	u64 value, enabled, running;
	struct reading now;

	if (read(event_fd->fd, &now, sizeof(now)) != sizeof(now))
		return fail("cannot read a counter: %m");
	value = sub_u64(now.value, event_fd->last.value);
	enabled = sub_u64(now.enabled, event_fd->last.enabled);
	running = sub_u64(now.running, event_fd->last.running);
	event_fd->last = now;
	sum->value += running && running < enabled ?
			      (u64)((double)value * enabled / running) :
			      value;
	sum->enabled += enabled;
	sum->running += min_u64(running, enabled);
	return 0;
}

/* perf takes the counters off a CPU that goes offline, for good. Their time then stands still. */
static bool has_come_online(struct event_fd *dummy)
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

static int renew(struct perf_counters *perf_counters,
		 struct perf_counter *perf_counter, int cpu)
{
	struct event_fd *event_fd;

	buf_for_each(event_fd, &perf_counter->events) {
		int err;

		if (event_fd->cpu != cpu)
			continue;
		err = read_event_fd(event_fd, &perf_counter->new);
		if (err)
			return err;
		close(event_fd->fd);
		perf_counter->events.size -= sizeof(*event_fd);
		memmove(event_fd,
			perf_counter->events.data + perf_counter->events.size,
			sizeof(*event_fd));
		break;
	}
	perf_counter->new.header.flags |= COUNT_AT_LEAST;
	perf_counter->attr.disabled = perf_counters->stopped;
	return add_cpus(perf_counter, perf_counters->filter, cpu, cpu + 1);
}

static int follow_cpus(struct perf_counters *perf_counters)
{
	struct perf_counter *perf_counter;
	struct event_fd *dummy;
	int err = 0;

	buf_for_each(dummy, &perf_counters->cpus) {
		if (!has_come_online(dummy))
			continue;
		pthread_mutex_lock(&perf_counters->lock);
		buf_for_each(perf_counter, &perf_counters->all) {
			if (!err && !(perf_counter->flags & COUNT_UNSUPPORTED))
				err = renew(perf_counters, perf_counter,
					    dummy->cpu);
		}
		pthread_mutex_unlock(&perf_counters->lock);
	}
	return err;
}

int perf_counters_put(struct perf_counters *perf_counters,
		      struct stream *stream)
{
	int err = follow_cpus(perf_counters);
	struct perf_counter *perf_counter;
	struct event_fd *event_fd;

	buf_for_each(perf_counter, &perf_counters->all) {
		buf_for_each(event_fd, &perf_counter->events) {
			if (!err)
				err = read_event_fd(event_fd,
						    &perf_counter->new);
		}
		perf_counter->new.header.flags |= perf_counter->flags;
		if (!err)
			err = count_put(stream, &perf_counter->new,
					perf_counter->name);
		perf_counter->new = (struct rec_count){};
	}
	return err;
}

void perf_counters_free(struct perf_counters *perf_counters)
{
	struct perf_counter *perf_counter;
	struct event_fd *event_fd;

	buf_for_each(perf_counter, &perf_counters->all) {
		buf_for_each(event_fd, &perf_counter->events)
			close(event_fd->fd);
		buf_free(&perf_counter->events);
	}
	buf_free(&perf_counters->all);
	buf_for_each(event_fd, &perf_counters->cpus) {
		if (event_fd->fd >= 0)
			close(event_fd->fd);
	}
	buf_free(&perf_counters->cpus);
}
