# SPDX-License-Identifier: GPL-2.0
# The lines of a kernel log that fail a run.
# shellcheck shell=bash

faults='\b(WARNING|BUG|Oops|UBSAN|KASAN)\b|Call [Tt]race|Kernel panic'
faults+='|\[ cut here \]|general protection fault|(soft|hard) (lockup|LOCKUP)'
faults+='|detected (expedited )?stall|kthread starved|blocked for more than'
faults+='|Internal error|Unable to handle|Unhandled fault|leaking uprobe'
# What a kernel says of the emulated CPU's flaws.
harmless='(Spectre V[12]|RETBleed|Speculative [A-Za-z ]+) ?: WARNING'

# without_injected LOG: once a test has begun to fail allocations, the stack that the
# kernel prints for each such failure is no fault.
without_injected()
{
	awk '/stk-test: allocations will fail/ { injecting = 1 }
		injecting && /vmalloc error: |percpu: allocation failed/ { excused = 1 }
		excused && /Call Trace/ { excused = 0; next }
		{ print }' "$1"
}

# first_fault LOG: that line, or nothing.
first_fault()
{
	without_injected "$1" | grep -aE "$faults" | grep -aEv -m1 "$harmless" | tr -d '\r' || true
}
