# SPDX-License-Identifier: GPL-2.0
# Picks the decoder with which a tree finds its children without ftrace, and its objects.

stk-isa-x86 := $(if $(CONFIG_64BIT),x86_64,i386)
stk-isa-arm := $(if $(CONFIG_THUMB2_KERNEL),thumb,arm)
stk-isa-arm64 := arm64
stk-isa-riscv := riscv64

# On MIPS a kprobe lets interrupts in, and nothing tells whether a child runs with them off.
ifeq ($(STK_MIPS_CHILDREN),y)
stk-isa-mips := $(if $(CONFIG_CPU_BIG_ENDIAN),mips,mipsel)
endif

ifneq ($(and $(stk-isa-$(stk-arch)),$(CONFIG_KRETPROBES)),)
stk-y += arch/code.o arch/isa_$(stk-arch).o
stk-code := span/body.o span/callees.o span/children.o span/steps.o
ccflags-y += -DSTK_HAS_ISA -DSTK_ISA=stk_isa_$(stk-isa-$(stk-arch))
endif
