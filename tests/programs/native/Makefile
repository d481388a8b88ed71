# SPDX-License-Identifier: GPL-2.0
# Programs with known stacks, built as a distribution builds: no frame pointers.
# Run from the checkout's root, with OUT, CC, CXX, OBJCOPY, STRIP and SDT_CFLAGS.

here := tests/programs/native
# 32-bit ARM has uprobes only in ARM code; waiters.cc is left as Thumb.
arm_mode := $(if $(filter arm-%,$(shell $(CC) -dumpmachine)),-marm)
is_mips := $(filter mips%,$(shell $(CC) -dumpmachine))
flags := -O2 -g -Wall -Werror -pthread -fomit-frame-pointer -funwind-tables \
	-fno-optimize-sibling-calls -Wl,--build-id
# eu-stack can't read signed return addresses, so waiters.cc has none.
signed := $(if $(filter aarch64-%,$(shell $(CC) -dumpmachine)),-mbranch-protection=pac-ret)
c := $(CC) $(flags) $(arm_mode) $(signed) -D_GNU_SOURCE $(SDT_CFLAGS)

programs := known known-fixed known-bare known-mini waiters plug_a.so plug_b.so \
	work heap heap-own

all: $(addprefix $(OUT)/,$(programs) known.debug)

$(OUT)/known: $(here)/known.c $(here)/Makefile
	$(c) -fPIE -pie -o $@ $<

# Its addresses and its offsets in the file differ.
$(OUT)/known-fixed: $(here)/known.c $(here)/Makefile
	$(c) -fno-PIE -no-pie -o $@ $<

$(OUT)/known.debug: $(OUT)/known
	$(OBJCOPY) --only-keep-debug $< $@

$(OUT)/known-bare: $(OUT)/known
	$(STRIP) -o $@ $<

$(OUT)/known-mini: $(OUT)/known-bare $(OUT)/known.debug
	$(OBJCOPY) --strip-debug $(OUT)/known.debug $@.symbols
	xz -f $@.symbols
	$(OBJCOPY) --add-section .gnu_debugdata=$@.symbols.xz $< $@
	rm $@.symbols.xz

$(OUT)/waiters: $(here)/waiters.cc $(here)/Makefile
	$(CXX) $(flags) -o $@ $<

$(OUT)/plug_%.so: $(here)/plug.c $(here)/Makefile
	$(c) -shared -fPIC -DINNER=plug_$*_inner -o $@ $<

$(OUT)/work: $(here)/work.c $(here)/Makefile
	$(c) -o $@ $<

$(OUT)/heap: $(here)/heap.cc $(here)/Makefile
	$(CXX) $(flags) $(arm_mode) -o $@ $<

$(OUT)/own_malloc.o: $(here)/own_malloc.c $(here)/Makefile
	$(c) -fno-builtin -c -o $@ $<

$(OUT)/heap-own: $(here)/heap.cc $(OUT)/own_malloc.o
	$(CXX) $(flags) $(arm_mode) -o $@ $^

# Each adds its own programs to "all".
include $(wildcard $(here)/*.mk)
