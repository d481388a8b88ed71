# SPDX-License-Identifier: GPL-2.0
# Programs whose stacks are hard to unwind or to name.

no_tables := -g0 -fno-omit-frame-pointer -fno-unwind-tables \
	-fno-asynchronous-unwind-tables
leaf_frames := $(if $(arm_mode)$(is_mips),,-mno-omit-leaf-frame-pointer)

all: $(addprefix $(OUT)/,fponly fponly-plain fponly-bare remapped forks \
	no-build-id)

$(OUT)/fponly: $(here)/fponly.c $(here)/stacks.mk
	$(c) $(no_tables) -o $@ $<

$(OUT)/fponly-plain: $(here)/fponly.c $(here)/stacks.mk
	$(c) $(no_tables) -O0 $(leaf_frames) -o $@ $<

$(OUT)/fponly-bare: $(OUT)/fponly-plain
	$(STRIP) -o $@ $<

$(OUT)/no-build-id: $(OUT)/known
	$(OBJCOPY) --remove-section .note.gnu.build-id $< $@

$(OUT)/remapped $(OUT)/forks: $(OUT)/%: $(here)/%.c $(here)/stacks.mk
	$(c) -o $@ $<
