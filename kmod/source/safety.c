// SPDX-License-Identifier: GPL-2.0
/*
 * Functions that must not be hooked, by name. An ftrace hook that only watches
 * is safe on almost every site. The danger is in taking over a return, and in
 * putting a breakpoint where the kernel's blacklist has a gap.
 */

#include <linux/string.h>

#include "arch/arch.h"
#include "compat/probe_kinds.h"
#include "core/glob.h"
#include "source/safety.h"

/*
 * Until Linux 6.7, a 32-bit x86 CPU that comes online loads its microcode before
 * it turns paging on. Any hook there resets the machine.
 */
#if defined(CONFIG_X86_32) && defined(CONFIG_MICROCODE) && \
	!defined(CONFIG_MICROCODE_INITRD32)
#define STK_BEFORE_PAGING                                                  \
	"*ucode*", "*microcode*", "check_loader_disabled*", "x86_family",  \
		"x86_model", "x86_stepping", "*collect_cpu_info*",         \
		"intel_cpu_collect_info", "*find_matching_signature*",     \
		"revision_is_safe*", "find_equiv_id*", "scan_containers*", \
		"parse_container*", "verify_container*", "*verify_patch*", \
		"verify_equivalence_table*", "find_cpio_data", "strlen",   \
		"strscpy", "memcmp", "memset",
#else
#define STK_BEFORE_PAGING
#endif

static const char *const stk_safety_no_hook[] = { STK_BEFORE_PAGING NULL };

/* Each of these costs a pass over all of ftrace's records. */
const char *const stk_safety_never_children[] = {
	/* What takes over returns, and what handles them. */
	"*kprobe*", "*kretprobe*",
	/*
	 * These return before the probed function whose return they took over,
	 * and returns must come in the opposite order.
	 */
	"*_pre_handler",
	STK_BEFORE_PAGING STK_ARCH_NEVER_CHILDREN STK_COMPAT_NEVER_CHILDREN NULL
};

static const char *const stk_safety_no_stack[] = { STK_ARCH_NEVER_STACKS NULL };

static const char *const stk_safety_return_path[] = {
	"__switch_to*", "cpu_switch_to", "trampoline_handler",
	"trampoline_probe_handler", "recycle_rp_inst", "*objpool*",
	/* These return twice, or to another caller. */
	"setjmp", "longjmp", "swsusp_save", "__cpu_suspend_enter",
	/* Catching a return needs RCU, which is off in the depths of idle. */
	"arch_cpu_idle", "cpu_do_idle", "default_idle", "amd_e400_idle",
	"mwait_idle", "poll_idle", "intel_idle", "acpi_idle_do_entry",
	"*safe_halt",
	/* The checks that a debug kernel makes on the way. */
	"rcu_read_lock_*held*", "rcu_lockdep_current_cpu_online",
	"debug_lockdep_rcu_enabled", NULL
};

static const char *const stk_safety_no_breakpoint[] = {
	/* Runs in every hook, in every trap, or while text is patched. */
	"*ftrace*", "*fentry*", "*mcount*", "return_to_handler", "*text_poke*",
	"*patch_text*", "rcu_is_watching", "preempt_schedule*", "__asan_*",
	"*kasan_*", "__tsan_*", "__sanitizer_*",
	/* Runs with no usable stack, per-CPU data or exception table. */
	"*startup_*", "start_cpu*", "*restore_processor_state*",
	"restore_registers", "core_restore_code", "swsusp_arch_*",
	"wakeup_long*", "do_suspend_lowlevel", "relocate_*kernel*",
	"verify_cpu", "sev_verify_cbit", "early_*", "ret_from_*",
	"rewind_stack_*", "xen_*", "*hypercall_page*",
	STK_COMPAT_NO_BREAKPOINT NULL
};

/* On some kernels, these run between a breakpoint and the kprobe's own code, or while it is removed. */
static const char *const stk_safety_not_unasked[] = {
	"*preempt_count*",  "in_lock_functions",
	"get_parent_ip",    "debug_smp_processor_id",
	"*_preempt_check",  "check_preemption_disabled",
	"__rcu_read_*lock", "rcu_nmi_*",
	"notify_die",	    "*notifier_call_chain",
	"trace_hardirqs_*", "lockdep_*",
	"lock_acquire*",    "lock_release*",
	"lock_is_held*",    STK_IN_STOP_MACHINE STK_COMPAT_NEVER_UNASKED NULL
};

/* Also the code of a BPF program, which some kernels probe and then free without notice. */
static const char *const stk_safety_fragments[] = {
	"*.cold",
	"*.cold.*",
	"__pfx_*",
	"__cfi_*",
	"__SCT__*",
	"__x86_indirect_*",
	"*_thunk",
	"*_untrain_ret",
	"srso_*safe_ret",
	"__x86_return_*",
	"bpf_prog_[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]*",
	NULL
};

static bool stk_safety_listed(const char *const *patterns, const char *name)
{
	/* What the startup code calls has a second name, which kallsyms may prefer. */
	if (strstarts(name, "__pi_"))
		name += strlen("__pi_");
	while (*patterns && !stk_glob(*patterns, name))
		patterns++;
	return *patterns;
}

bool stk_safety_not_function(const char *name)
{
	return stk_safety_listed(stk_safety_fragments, name);
}

bool stk_safety_forbids_hook(const char *name)
{
	return stk_safety_listed(stk_safety_no_hook, name);
}

bool stk_safety_forbids_stack(const char *name)
{
	return stk_safety_listed(stk_safety_no_stack, name);
}

bool stk_safety_forbids_child(const char *name)
{
	return stk_safety_listed(stk_safety_never_children, name);
}

bool stk_safety_forbids_return(const char *name)
{
	return stk_safety_forbids_child(name) ||
	       stk_safety_listed(stk_safety_return_path, name);
}

bool stk_safety_forbids_kprobe(const char *name)
{
	return stk_safety_forbids_return(name) ||
	       stk_safety_listed(stk_safety_no_breakpoint, name);
}

bool stk_safety_forbids_unasked(const char *name)
{
	return stk_safety_listed(stk_safety_not_unasked, name);
}
