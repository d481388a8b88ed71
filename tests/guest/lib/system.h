/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's memory, modules, CPUs, tasks and loopback traffic. */
#ifndef GUEST_SYSTEM_H
#define GUEST_SYSTEM_H

#include "base.h"

#define CGROUP "/sys/fs/cgroup/"
#define NOBODY 65534 /* a user without privilege */

/* In bytes, less what the kernel set aside at boot. */
uint64_t total_memory(void);

/* Does nothing if it is loaded. */
void load_module(const char *name);
/* Waits until nothing holds the module. */
void unload_module(const char *name);
int module_references(const char *name);

/* @tid 0 is the calling thread. What it starts later inherits the CPU. */
void pin(pid_t tid, int cpu);
void unpin(void);
/* Whether the calling thread is a real-time one, which usual tasks can't preempt. */
void set_urgent(bool urgent);
bool can_hotplug(int cpu);
void set_online(int cpu, bool online);

/* Names the calling thread. */
void set_comm(const char *comm);
/* The letter that /proc gives, or 0 if there is no such task. */
char task_state(pid_t tid);

#define has_ipv4() (!access("/proc/net/udp", F_OK))
/* Sends UDP datagrams to a socket of its own, and receives each. */
void send_packets(int packets);

#endif /* GUEST_SYSTEM_H */
