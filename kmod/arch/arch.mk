# SPDX-License-Identifier: GPL-2.0
# Picks the architecture's file. Each needs an unwinder that does not guess.

stk-arch := generic
stk-x86-unwinder := $(CONFIG_UNWINDER_ORC)$(CONFIG_FRAME_POINTER)

ifneq ($(and $(CONFIG_X86_64),$(stk-x86-unwinder)),)
stk-arch := x86
endif
ifdef CONFIG_ARM64
stk-arch := arm64
endif
ifdef CONFIG_ARM
stk-arch := arm
endif

stk-y += arch/$(stk-arch).o arch/$(stk-arch)_user.o
ifeq ($(stk-arch)$(CONFIG_UNWINDER_ORC),x86y)
stk-y += arch/x86_rules.o arch/x86_unwind.o
else ifeq ($(stk-arch),x86)
stk-y += arch/x86_frameless.o arch/x86_unwind.o
# These two are empty since Linux 4.9, and x86_unwind.o is before it.
stk-y += arch/x86_chain.o arch/x86_partial.o
endif
ccflags-y += -DSTK_ARCH_HEADER='"arch/$(stk-arch).h"'

# Whether an ftrace hook can find its callers. Thumb-2 sites are not decoded.
ifneq ($(stk-arch),generic)
ifndef CONFIG_THUMB2_KERNEL
stk-ftrace := $(or $(CONFIG_DYNAMIC_FTRACE_WITH_REGS), \
		   $(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))
endif
endif
