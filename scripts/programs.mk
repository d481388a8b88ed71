# SPDX-License-Identifier: GPL-2.0
# Rules for everything in userspace: stkctl in its variants, and the tests.

ifeq ($(origin CC),default)
ifdef LLVM
CC = clang $(if $(CROSS_COMPILE),--target=$(notdir $(CROSS_COMPILE:%-=%)))
else
CC = $(CROSS_COMPILE)gcc
endif
endif

PKG_CONFIG ?= $(shell command -v $(CROSS_COMPILE)pkg-config || echo pkg-config)
CFLAGS ?= -O2 -g

# once NAME,COMMAND: NAME is COMMAND's output, got when it is first needed, so
# that "make kmod" needs no libnl and "make ctl" downloads nothing.
once = $(eval $1 := $$(shell $2))$($1)
need = $(or $1,$(error $2))
nl = $(PKG_CONFIG) libnl-genl-3.0
nl_missing = libnl-genl-3 is missing; Debian calls it libnl-genl-3-dev
nl_cflags = $(call once,nl_cflags,$(nl) --silence-errors --cflags)
nl_libs = $(call need,$(call once,nl_libs,$(nl) --libs),$(nl_missing))
nl_static = $(call need,$(call once,nl_static,$(nl) --libs --static),$(nl_missing))

# header FILE,PACKAGE: nothing, or an error if the compiler can't find FILE.
header = $(if $(shell $(CC) $(CPPFLAGS) $(CFLAGS) -E -include $1 -x c /dev/null \
	>/dev/null 2>&1 || echo missing),$(error $1 is missing; Debian has it in $2. \
	"make ctl THIN=1" does without))
elf_headers = $(call header,libelf.h,libelf-dev) \
	$(call header,elfutils/libdw.h,libdw-dev) \
	$(call header,lzma.h,liblzma-dev) $(call header,zlib.h,zlib1g-dev) \
	$(call header,libiberty/demangle.h,libiberty-dev) \
	$(call header,bpf/btf.h,libbpf-dev) $(call header,curses.h,libncurses-dev) \
	$(call header,capstone/capstone.h,libcapstone-dev) \
	$(call header,traceevent/event-parse.h,libtraceevent-dev)
elf_libs = $(eval elf_libs := $(elf_headers) \
	-lbpf -ltraceevent -lncurses -ltinfo -ldw -lelf -llzma -lz -liberty)$(elf_libs)
# Which other decompressors they call depends on how they were built.
elf_static = $(call once,elf_static,$(PKG_CONFIG) libdw --libs --static)

harness = $(call need,$(call once,harness,scripts/get-kernel-tools),no harness)

# gcc 4.8 lacks the first, and takes "= {}" for an oversight.
newer_warnings = $(call once,newer_warnings,$(CC) -Werror -Wimplicit-fallthrough \
	-E -x c /dev/null >/dev/null 2>&1 && echo -Wimplicit-fallthrough || \
	echo -Wno-missing-field-initializers -Wno-missing-braces)
warnings = -Wall -Wextra -Wshadow -Wundef -Wvla -Wformat=2 -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition \
	$(newer_warnings) -Wno-unused-parameter \
	$(if $(filter 1,$(WERROR)),-Werror)
base_cflags = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -Iinclude/uapi \
	$(warnings) $(patsubst -I%,-isystem %,$(nl_cflags))
# The harness compares its operands as they come, signed or not.
test_cflags = -Itests -isystem $(harness) -pthread -Wno-sign-compare
sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer

# Parts of libnl and libtraceevent that nothing here calls look up names or load
# plugins. A static glibc can't, yet would link that in and warn about each.
lookups := dlopen getaddrinfo getprotobyname getprotobynumber
static = -static $(nl_static) -lm \
	$(foreach f,$(lookups),-Wl,--wrap=$f,--defsym=__wrap_$f=abort)

# A variant is a set of flags, with its objects in $(BUILD)/obj/VARIANT.
variants := full static thin san unit fuzz guest bench

full_cflags = -Ictl
full_libs = $(nl_libs) $(elf_libs) -lm

static_cflags = -Ictl -DSTK_STATIC -ffunction-sections -fdata-sections
static_libs = -Wl,--gc-sections $(static) $(elf_libs) $(elf_static) -lcapstone

thin_cflags = -Ictl -DSTK_THIN -ffunction-sections -fdata-sections \
	-fno-asynchronous-unwind-tables
# Flash is what a board lacks, whatever CFLAGS asks for.
thin_overrides = -Os
thin_libs = -Wl,--gc-sections $(if $(filter 1,$(SHARED)),$(nl_libs) -lm,$(static))

san_cflags = $(full_cflags) $(sanitize)
san_libs = $(sanitize) $(full_libs)

unit_cflags = $(san_cflags) $(test_cflags)
unit_libs = $(san_libs)
# Optimising the harness's macros under the sanitizers takes longer than the tests do.
unit_overrides = -O0

# scripts/fuzz sets CC, since only clang has libFuzzer.
fuzz_cflags = $(san_cflags) -Itests -fsanitize=fuzzer-no-link
fuzz_libs = $(san_libs) -fsanitize=fuzzer

guest_cflags = $(test_cflags)
guest_libs = $(static)

bench_cflags = -Itests -pthread
bench_libs = -static

# One short line for each step; V=1 shows the commands, and -s nothing.
Q := $(if $(filter 1,$(V)),,@)
brief := $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,$(Q))
quiet = @mkdir -p $(@D)$(if $(brief),; printf '  %-7s %s\n' $1 $2)

compiler = $(CC) $(base_cflags) $($1_cflags) $(CPPFLAGS) $(CFLAGS) $($1_overrides)
objects = $(patsubst %.c,$(BUILD)/obj/$1/%.o,$2)
quote = '$(subst ','\'',$1)'

ctl_sources := $(sort $(shell find ctl -name '*.c' 2>/dev/null))
full_sources := $(filter-out ctl/thin.c,$(ctl_sources))
not_thin := arch/% debuginfo/% elf/% import/% print/tp_% runtime/go/% runtime/jit/% \
	runtime/runtime.c target/user/% unwind/% view/annotate/% view/export/% \
	view/goroutines/% view/screen/% vmcore/% cmd/annotate.c cmd/gostack.c cmd/recover.c
thin_sources := $(filter-out $(addprefix ctl/,$(not_thin)),$(ctl_sources)) ctl/arch/irq_enable.c
unit_lib := $(wildcard tests/unit/lib/*.c)
guest_lib := $(wildcard tests/guest/lib/*.c)
bench_lib := $(wildcard tests/bench/lib/*.c)
fuzz_lib := tests/fuzz/lib/fuzz.c tests/fuzz/lib/module.c

# The file "flags" changes when the flags do, which rebuilds the variant.
# A .d file names its object through BUILD, which scripts give as a full path.
define variant_rules
$(BUILD)/obj/$1/%.o: %.c $(BUILD)/obj/$1/flags
	$$(call quiet,CC,'$$< ($1)')
	$$(Q)$$(call compiler,$1) -MMD -MP -MT '$$$$(BUILD)/obj/$1/$$*.o' -c -o $$@ $$<

$(BUILD)/obj/$1/flags: FORCE
	@mkdir -p $$(@D)
	@flags=$$(call quote,$$(call compiler,$1) $$(LDFLAGS) $$($1_libs)); \
	echo "$$$$flags" | cmp -s - $$@ || echo "$$$$flags" >$$@
endef
$(foreach v,$(variants),$(eval $(call variant_rules,$v)))

# Every flame graph carries the script, so it loses its comments and indentation.
flame_script := $(BUILD)/obj/flame.js
$(flame_script): ctl/flame/model.js \
	$(filter-out %/model.js %/page.js,$(sort $(wildcard ctl/flame/*.js))) ctl/flame/page.js
	$(call quiet,GEN,$@)
	$(Q)sed -e 's/^[[:blank:]]*//' -e '/^\/[*/]/d' -e '/^\*/d' -e '/^$$/d' $^ >$@

# The assembler includes them, which -MMD does not see.
flame_assets := $(variants:%=$(BUILD)/obj/%/ctl/flame/assets.o)
$(flame_assets): ctl/flame/page.css $(flame_script)
$(flame_assets): private base_cflags += -DFLAME_SCRIPT='"$(flame_script)"'

define link
$(call quiet,LD,$@)
$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $($1_libs) $(LDLIBS)
endef

$(BUILD)/stkctl: $(call objects,full,ctl/main.c $(full_sources))
	$(call link,full)

$(BUILD)/static/stkctl: $(call objects,static,ctl/main.c $(full_sources))
	$(call link,static)

$(BUILD)/thin/stkctl: $(call objects,thin,ctl/main.c $(thin_sources))
	$(call link,thin)

$(BUILD)/san/stkctl: $(call objects,san,ctl/main.c $(full_sources))
	$(call link,san)

unit_tests := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
guest_tests := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/guest/*.c))
guest_tools := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/guest/tools/*.c))
bench_tools := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/tools/*.c))

$(unit_tests): $(BUILD)/%: $(call objects,unit,%.c $(unit_lib)) \
		$(call objects,san,$(filter-out ctl/main.c,$(full_sources)))
	$(call link,unit)

# Each fuzz target is built twice: for libFuzzer, and to replay what that has found.
fuzz_names := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
fuzzers := $(fuzz_names:%=$(BUILD)/fuzz/bin/%)
replayers := $(fuzz_names:%=$(BUILD)/san/fuzz/%)

$(fuzzers): $(BUILD)/fuzz/bin/%: $(call objects,fuzz,tests/fuzz/%.c $(fuzz_lib) \
		$(filter-out ctl/main.c,$(full_sources)))
	$(call link,fuzz)

$(replayers): $(BUILD)/san/fuzz/%: \
		$(call objects,unit,tests/fuzz/%.c $(fuzz_lib) tests/fuzz/lib/replay.c) \
		$(call objects,san,$(filter-out ctl/main.c,$(full_sources)))
	$(call link,unit)

$(BUILD)/tests/unit/findings: | $(replayers)

# On the host, tests/fuzz/lib/module.h has all that the module's parsers need of these.
stubs := $(patsubst %,$(BUILD)/obj/stubs/%.h,net/netlink \
	$(addprefix linux/,ctype list log2 mutex slab uidgid))
stub_users := $(foreach v,unit fuzz, \
	$(call objects,$v,$(wildcard tests/fuzz/*.c) $(fuzz_lib)))
$(stub_users): | $(stubs)
$(stub_users): private base_cflags += -iquote kmod -I$(BUILD)/obj/stubs
$(call objects,unit,tests/unit/kernel_code.c): private base_cflags += -iquote kmod
$(stubs):
	@mkdir -p $(@D) && : >$@

$(guest_tests): $(BUILD)/%: $(call objects,guest,%.c $(guest_lib))
	$(call link,guest)

$(guest_tools): $(BUILD)/%: $(call objects,guest,%.c)
	$(call link,guest)

$(bench_tools): $(BUILD)/%: $(call objects,bench,%.c $(bench_lib))
	$(call link,bench)

stkctl := $(BUILD)/$(if $(filter 1,$(THIN)),thin/,$(if $(filter 1,$(STATIC)),static/))stkctl

.PHONY: ctl test-programs bench-programs
ctl: $(stkctl)
test-programs: $(unit_tests) $(guest_tests) $(guest_tools)
bench-programs: $(bench_tools)

-include $(shell find '$(BUILD)/obj' -name '*.d' 2>/dev/null)
