// SPDX-License-Identifier: GPL-2.0
/* The guest's memory, modules, CPUs, tasks and loopback traffic. */
#include <netinet/in.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>

#include "kallsyms.h"
#include "system.h"
#include "text.h"

uint64_t total_memory(void)
{
	struct sysinfo info;

	MUST(sysinfo(&info));
	return (uint64_t)info.totalram * info.mem_unit;
}

void load_module(const char *name)
{
	int fd;

	if (exists(format("/sys/module/%s/initstate", name)))
		return;
	thaw_kallsyms();
	fd = MUST(open(format("/lib/modules/%s.ko", name), O_RDONLY));
	MUST(syscall(SYS_finit_module, fd, "", 0));
	close(fd);
}

int module_references(const char *name)
{
	char *path = format("/sys/module/%s/refcnt", name);

	return atoi(extract(read_file(path), "^([0-9]+)$"));
}

void unload_module(const char *name)
{
	WAIT_UNTIL(!module_references(name));
	thaw_kallsyms();
	MUST(syscall(SYS_delete_module, name, O_NONBLOCK));
}

void pin(pid_t tid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	MUST(sched_setaffinity(tid, sizeof(set), &set));
}

void unpin(void)
{
	cpu_set_t set;

	memset(&set, 0xff, sizeof(set));
	MUST(sched_setaffinity(0, sizeof(set), &set));
}

static char *online_file(int cpu)
{
	return format("/sys/devices/system/cpu/cpu%d/online", cpu);
}

void set_urgent(bool urgent)
{
	struct sched_param priority = { .sched_priority = urgent };

	MUST(sched_setscheduler(0, urgent ? SCHED_FIFO : SCHED_OTHER,
				&priority));
}

bool can_hotplug(int cpu)
{
	return exists(online_file(cpu));
}

void set_online(int cpu, bool online)
{
	write_file(online_file(cpu), online ? "1" : "0");
}

void set_comm(const char *comm)
{
	MUST(prctl(PR_SET_NAME, comm));
}

char task_state(pid_t tid)
{
	/* The file /proc/TID/stat sums over all threads, which takes long. */
	char *path = format("/proc/%d/task/%d/stat", tid, tid);
	char *name_end = strrchr(read_file(path), ')');

	return name_end ? name_end[2] : 0;
}

void send_packets(int packets)
{
	struct sockaddr_in self = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	struct sockaddr *address = (struct sockaddr *)&self;
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0));
	socklen_t size = sizeof(self);
	char byte = 0;

	MUST(bind(fd, address, size));
	MUST(getsockname(fd, address, &size));
	MUST(connect(fd, address, size));
	while (packets--) {
		MUST(send(fd, &byte, 1, 0));
		MUST(recv(fd, &byte, 1, 0));
	}
	close(fd);
}
