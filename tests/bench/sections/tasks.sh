# SPDX-License-Identifier: GPL-2.0
# Dumping 5,000 threads: the CPU time, and the longest stall of other work.
# shellcheck shell=dash

# sysrq-t logs at the level "info", or at none. Keeping both from the console
# spares it the serial port's time, and the host's check its call traces. A
# warning still gets there and fails the run.
sysrq_t()
{
	local levels

	levels=$(cat /proc/sys/kernel/printk)
	echo 5 6 >/proc/sys/kernel/printk
	attempt timed tasks.sysrq --stall sh -c 'echo t >/proc/sysrq-trigger'
	sleep 1
	echo "tasks.sysrq.found $(dmesg -c | grep -c 'task:sleepers ')"
	echo "$levels" >/proc/sys/kernel/printk
}

# The main thread is one of them.
pid=$(sleepers 4999) && [ -n "$pid" ] || exit
echo tasks.threads 5000

attempt timed tasks.idle --stall usleep 50000
attempt timed tasks.stk_stall --stall stkctl tasks --strict
if ! dump_with_stk tasks.stk; then
	:
elif with_peers && attempt timed tasks.proc proc_loop; then
	read_tasks tasks.stk tasks.stk.out tasks.proc.out
else
	read_tasks tasks.stk tasks.stk.out
fi
if with_peers; then
	sysrq_t
fi
end_sleepers "$pid"
