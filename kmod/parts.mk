# SPDX-License-Identifier: GPL-2.0
# The parts that are built only if the kernel can use them, and STK_WITHOUT does not name them.

stk-parts := app-events crash kmem lock memory recover sched stalls trees watch
comma := ,
stk-without := $(subst $(comma), ,$(STK_WITHOUT))
ifneq ($(filter-out $(stk-parts),$(stk-without)),)
$(error STK_WITHOUT has '$(filter-out $(stk-parts),$(stk-without))'; choose from: $(stk-parts))
endif

# stk-part NAME,MACRO,USABLE,OBJECTS,STAND-INS: defines STK_WITH_MACRO if the part is built, and
# STK_WITHOUT_MACRO if only its owner keeps it from that.
define stk-part
ifeq ($(strip $3),)
stk-y += $5
else ifneq ($(filter $1,$(stk-without)),)
stk-y += $5
ccflags-y += -DSTK_WITHOUT_$2
else
stk-y += $4
ccflags-y += -DSTK_WITH_$2
endif
endef

stk-hooks := $(stk-ftrace)$(CONFIG_KRETPROBES)$(CONFIG_UPROBES)

$(eval $(call stk-part,hooks,HOOKS,$(stk-hooks), \
	collect/saved.o core/delegate.o core/hog.o source/arm.o source/dummy.o source/hook.o \
	source/late.o source/offer.o source/pattern.o source/safety.o symbol/build_id.o, \
	source/no_hooks.o))
$(eval $(call stk-part,trees,TREES,$(CONFIG_KRETPROBES), \
	span/calibrate.o span/call.o span/cost.o span/kinds.o span/narrow.o span/notes.o \
	span/open_trees.o span/probe_cost.o span/return.o span/seen_sites.o span/slot.o \
	span/tree.o $(stk-code)))
$(eval $(call stk-part,sched,SCHED,$(CONFIG_TRACEPOINTS), \
	source/switches.o span/delays.o span/sleep.o span/thread.o, \
	span/sampled_sleep.o))
$(eval $(call stk-part,lock,LOCK,$(CONFIG_TRACEPOINTS)$(CONFIG_KRETPROBES),span/locks.o))
$(eval $(call stk-part,kmem,KMEM,$(CONFIG_TRACEPOINTS),compat/slab.o span/slab.o))
$(eval $(call stk-part,memory,MEMORY,$(CONFIG_UPROBES),span/heap.o))
$(eval $(call stk-part,app-events,APP_EVENTS,y, \
	app/bit.o app/device.o app/enable.o app/event.o app/format.o app/layout.o \
	app/listener.o app/mark.o app/process.o, \
	app/no_app.o))
$(eval $(call stk-part,stalls,STALLS,y,source/stalls.o source/stall_vote.o))
$(eval $(call stk-part,crash,CRASH,y,crash/crash.o crash/events.o,crash/no_crash.o))
$(eval $(call stk-part,recover,RECOVER,$(stk-hooks),crash/names.o crash/pagelist.o crash/vmcore.o))
$(eval $(call stk-part,watch,WATCH,y, \
	sink/history.o trigger/condition.o trigger/snapshot.o trigger/task_states.o \
	trigger/trigger.o trigger/usage.o, \
	trigger/no_trigger.o))
