# SPDX-License-Identifier: GPL-2.0
# Picks the objects for this kernel's options, and asks the compiler the rest.

stk-y += compat/clock.o compat/cpus.o
stk-y += compat/genl.o compat/hijack.o compat/kthread.o
stk-y += $(if $(CONFIG_ARM_UNWIND),compat/arm_frames.o)

# A mechanism that the kernel lacks has a stand-in.
ifneq ($(stk-hooks),)
stk-y += source/$(if $(stk-ftrace),ftrace,no_ftrace).o
stk-y += $(if $(CONFIG_KRETPROBES),source/knob.o source/kprobe.o compat/kretprobe.o, \
	source/no_kprobes.o)
stk-y += $(if $(CONFIG_UPROBES),source/uprobe.o span/user_call.o,source/no_uprobes.o)
endif
stk-y += $(if $(and $(CONFIG_KRETPROBES),$(CONFIG_PERF_EVENTS)),user/changes.o)
stk-y += $(if $(CONFIG_KALLSYMS),,base/module_list.o)
stk-y += $(if $(CONFIG_PREEMPT_RT),collect/rt_wait.o)
stk-y += source/$(if $(CONFIG_PERF_EVENTS),counter,no_counters).o
stk-y += $(if $(CONFIG_FTRACE_SYSCALLS),source/syscall.o)
# The option came after kprobes learnt to mask watchpoints, and went when it became the rule.
stk-has-lse := $(if $(CONFIG_ARM64),$(CONFIG_ARM64_USE_LSE_ATOMICS)$(shell \
	grep -qs CONFIG_ARM64_LSE_ATOMICS $(srctree)/arch/arm64/include/asm/lse.h || echo y))
ifneq ($(and $(CONFIG_HAVE_HW_BREAKPOINT),$(CONFIG_X86)$(and $(stk-has-lse),$(CONFIG_KPROBES))),)
stk-y += source/watchpoint.o
ccflags-y += -DSTK_WITH_WATCHPOINTS
endif
stk-y += span/$(if $(and $(stk-ftrace),$(CONFIG_KRETPROBES)),,no_)shared_kretprobe.o
ccflags-y += $(if $(stk-ftrace),-DSTK_FTRACE)
ifneq ($(and $(CONFIG_X86_64),$(CONFIG_UNWINDER_ORC),$(CONFIG_DYNAMIC_FTRACE_WITH_ARGS), \
	     $(CONFIG_TRACEPOINTS),$(filter span/tree.o,$(stk-y))),)
stk-y += arch/x86_trampoline.o span/trampoline.o
ccflags-y += -DSTK_WITH_TRAMPOLINE
endif

ccflags-y += -I$(obj) -idirafter $(src)/compat/include \
	     -include $(src)/compat/compat.h

# Linux 4.0 gave this flag its name.
CC_FLAGS_FTRACE ?= -pg

# The command names the kernel, so that another KDIR runs the probes again.
quiet_cmd_stk_probe = PROBE   $@
      cmd_stk_probe = $(CONFIG_SHELL) $(src)/compat/probe.sh $@ \
	$(src)/compat/probes $(abspath $(objtree))/Module.symvers \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	$(addprefix -include ,$(wildcard $(srctree)/include/linux/compiler_types.h)) \
	$(filter-out -Werror,$(KBUILD_CFLAGS)) -DMODULE

$(obj)/generated/probes.h: $(src)/compat/probes $(src)/compat/probe.sh \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,stk_probe)

targets += generated/probes.h
clean-files += generated
