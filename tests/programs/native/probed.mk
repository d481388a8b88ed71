# SPDX-License-Identifier: GPL-2.0
# Programs whose functions are targets. They make tail calls, as real ones do.

probed := $(filter-out -fno-optimize-sibling-calls,$(flags)) $(arm_mode) $(signed) \
	-D_GNU_SOURCE -fno-builtin

# They need assembly and indirect functions, which are not there for MIPS.
ifeq ($(is_mips),)
all: $(addprefix $(OUT)/,returns returns-bare allocators loads two/libtwo.so.2)
endif

$(OUT)/returns: $(here)/returns.cc $(here)/probed.mk
	$(CXX) $(probed) -Wl,--export-dynamic-symbol='probed_*' -o $@ $<

$(OUT)/returns-bare: $(OUT)/returns
	$(STRIP) -o $@ $<

$(OUT)/allocators: $(here)/allocators.cc $(here)/probed.mk
	$(CXX) $(probed) -o $@ $<

$(OUT)/two/libtwo.so.%: $(here)/two.c $(here)/probed.mk
	mkdir -p $(@D)
	$(CC) $(probed) -shared -fPIC -Wl,-soname,$(@F) -o $@ $<

$(OUT)/loads: $(here)/loads.c $(OUT)/two/libtwo.so.1
	$(CC) $(probed) -Wl,-rpath,'$$ORIGIN/two' -o $@ $^
