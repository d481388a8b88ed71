# SPDX-License-Identifier: GPL-2.0
# From exec until stacks are being counted.
# shellcheck shell=dash

# The packets show that the hook was in when the time was taken.
stk startup.stk udp=udp:10 -- stkctl stackcount --strict -K ip_rcv &&
	stacks startup.stk startup.stk.out udp
with_peers || exit 0

attempt measure startup.bpftrace udp=udp:10 -- \
	bpftrace -e 'kprobe:ip_rcv { @[kstack] = count(); }' &&
	stacks startup.bpftrace startup.bpftrace.out udp
true
