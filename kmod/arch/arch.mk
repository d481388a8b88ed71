# SPDX-License-Identifier: GPL-2.0
# Picks the architecture's file. Each needs an unwinder that does not guess.

stk-arch := generic
stk-x86-unwinder := $(CONFIG_UNWINDER_ORC)$(CONFIG_FRAME_POINTER)

ifneq ($(and $(CONFIG_X86_64),$(stk-x86-unwinder)),)
stk-arch := x86
endif
# Older kernels save no stack pointer in the registers of a 32-bit kernel's trap.
ifeq ($(CONFIG_X86_32)$(CONFIG_FRAME_POINTER)$(CONFIG_GENERIC_ENTRY),yyy)
stk-arch := x86
endif
ifdef CONFIG_ARM64
stk-arch := arm64
endif
ifdef CONFIG_ARM
stk-arch := arm
endif
# Only kallsyms tells where a function begins. The others are instructions that are not decoded.
ifeq ($(CONFIG_MIPS)$(CONFIG_32BIT)$(CONFIG_KALLSYMS),yyy)
ifeq ($(CONFIG_CPU_MICROMIPS)$(CONFIG_CPU_MIPSR6)$(CONFIG_EVA),)
stk-arch := mips
endif
endif
ifeq ($(CONFIG_RISCV)$(CONFIG_64BIT)$(CONFIG_MMU)$(CONFIG_FRAME_POINTER),yyyy)
stk-arch := riscv
endif

stk-y += arch/$(stk-arch).o arch/$(stk-arch)_user.o
ifeq ($(stk-arch)$(CONFIG_UNWINDER_ORC),x86y)
stk-y += arch/x86_rules.o arch/x86_unwind.o
else ifeq ($(stk-arch),x86)
stk-y += arch/x86_frameless.o arch/x86_unwind.o
# These two are empty since Linux 4.9, and x86_unwind.o is before it.
stk-y += arch/x86_chain.o arch/x86_partial.o
endif
ifneq ($(filter mips riscv,$(stk-arch)),)
stk-y += arch/$(stk-arch)_code.o arch/link.o arch/link_ahead.o
endif
ccflags-y += -DSTK_ARCH_HEADER='"arch/$(stk-arch).h"'

# Whether an ftrace hook can find its callers. Thumb-2 sites are not decoded.
ifneq ($(filter x86 arm64 arm,$(stk-arch)),)
ifndef CONFIG_THUMB2_KERNEL
stk-ftrace := $(or $(CONFIG_DYNAMIC_FTRACE_WITH_REGS), \
		   $(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))
endif
endif

# The kernel refuses a kprobe on an ftrace site. On RISC-V a function begins with one, and on MIPS
# a leaf does.
ifneq ($(and $(filter mips riscv,$(stk-arch)),$(CONFIG_DYNAMIC_FTRACE),$(CONFIG_KPROBES)),)
ifndef CONFIG_KPROBES_ON_FTRACE
ccflags-y += -DSTK_ARCH_SKIPS_SITES
endif
endif
ifneq ($(CONFIG_MIPS)$(CONFIG_RISCV),)
CFLAGS_REMOVE_source/dummy.o = $(CC_FLAGS_FTRACE)
CFLAGS_REMOVE_dummy.o = $(CC_FLAGS_FTRACE)
endif
