# SPDX-License-Identifier: GPL-2.0
# Picks the objects for this kernel's options, and asks the compiler the rest.

stk-y += compat/genl.o compat/hijack.o compat/kthread.o compat/slab.o

ifneq ($(stk-ftrace),)
stk-y += source/ftrace.o
ccflags-y += -DSTK_FTRACE
else
stk-y += source/no_ftrace.o
endif

ifdef CONFIG_KRETPROBES
stk-y += source/kprobe.o compat/kretprobe.o
else
stk-y += source/no_kprobes.o
endif

ifdef CONFIG_UPROBES
stk-y += source/uprobe.o
else
stk-y += source/no_uprobes.o
endif

ifdef CONFIG_PERF_EVENTS
stk-y += source/counter.o
else
stk-y += source/no_counters.o
endif

ifneq ($(and $(stk-ftrace),$(CONFIG_KRETPROBES)),)
stk-y += span/shared_kretprobe.o
else
stk-y += span/no_shared_kretprobe.o
endif

ccflags-y += -I$(obj) -idirafter $(src)/compat/include \
	     -include $(src)/compat/compat.h

# The command names the kernel, so that another KDIR runs the probes again.
quiet_cmd_stk_probe = PROBE   $@
      cmd_stk_probe = $(CONFIG_SHELL) $(src)/compat/probe.sh $@ \
	$(src)/compat/probes.c $(abspath $(objtree))/Module.symvers \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	$(addprefix -include ,$(wildcard $(srctree)/include/linux/compiler_types.h)) \
	$(filter-out -Werror,$(KBUILD_CFLAGS)) -DMODULE

$(obj)/generated/probes.h: $(src)/compat/probes.c $(src)/compat/probe.sh \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,stk_probe)

$(addprefix $(obj)/,$(stk-y)): $(obj)/generated/probes.h
targets += generated/probes.h
clean-files += generated
