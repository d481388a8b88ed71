# SPDX-License-Identifier: GPL-2.0
# Build, try and test stk; "make help" lists the targets.

BUILD ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build
export BUILD

# Variables on the command line reach sub-makes through the environment alone.
# As overrides, the tool's CFLAGS and LDFLAGS would replace kbuild's own.
MAKEOVERRIDES :=
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

.PHONY: all kmod board demo shell check test test-all test-install stress sweep fuzz \
	bench deb rpm manual lint format clean help FORCE
all: ctl kmod

include scripts/programs.mk
include packaging/install.mk

given = $(filter command environment,$(origin $1))
kbuild_vars = $(foreach v,ARCH CROSS_COMPILE LLVM CC V W C STK_WITHOUT, \
		$(if $(call given,$v),$v='$($v)'))

kmod:
	@test -e '$(KDIR)/Makefile' || { \
		echo "no kernel headers in $(KDIR): install them, or set KDIR" >&2; \
		exit 1; }
	@env -u CFLAGS -u CPPFLAGS -u LDFLAGS \
		$(MAKE) -C '$(KDIR)' M='$(CURDIR)/kmod' $(strip $(kbuild_vars)) modules

board:
	@scripts/build-board

# An emulator needs no retpolines, and ORC can't unwind a sample that falls inside one.
demo:
	@mkdir -p '$(BUILD)'
	@scripts/guest --with stk,stkctl,tools --append nospectre_v2 \
		--file scripts/in-guest/demo demo | \
		awk -v svg='$(BUILD)/demo.svg' -f scripts/lib/demo.awk

shell:
	@scripts/guest --shell

check:
	@scripts/run-tests --check unit short

test:
	@scripts/run-tests $(T)

test-all:
	@scripts/run-tests --all $(T)

test-install:
	@scripts/test-install $(T)

stress:
	@scripts/soak stress

sweep:
	@scripts/soak sweep

fuzz:
	@scripts/fuzz $(Z)

deb:
	@scripts/build-deb

rpm:
	@scripts/build-rpm $(if $(filter 1,$(THIN)),--with thin)

manual: $(BUILD)/stkctl
	@scripts/manual '$(BUILD)/stkctl' >'$(BUILD)/stkctl.8'
	@cp '$(BUILD)/stkctl.8' packaging/stkctl.8

bench:
	@scripts/bench $(B)

lint:
	@scripts/lint $(F)

format:
	@scripts/lint --format $(F)

# Not by kbuild's own clean, which needs the headers that it was built with.
clean:
	rm -rf '$(BUILD)'
	@find $(wildcard kmod tests/fixture) -depth \( -name '*.o' -o -name '*.ko' \
		-o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' \
		-o -name '.*.d' -o -name Module.symvers -o -name modules.order \
		-o -name generated \) -exec rm -r {} +

define help
make              kmod/stk.ko for KDIR (default: the running kernel), and stkctl
make kmod         kmod/stk.ko alone
make ctl          $(BUILD)/stkctl alone; needs no kernel headers
make ctl STATIC=1 $(BUILD)/static/stkctl: the same, linked statically
make ctl THIN=1   $(BUILD)/thin/stkctl: static (or SHARED=1), with only libnl-3
make board        stk.ko and the static thin stkctl for KDIR and CROSS_COMPILE, stripped,
                  in $(BUILD)/board; LIBNL=DIR names libnl's source
make install      stkctl, headers, manual and the module's source; needs no kernel
make modules_install  the built kmod/stk.ko; "uninstall" and "modules_uninstall" undo
make deb          the packages stkctl and stk-dkms, in $(BUILD)/deb
make rpm          the same as RPMs, in $(BUILD)/rpm; THIN=1 for the thin stkctl
make demo         show the main commands in a QEMU guest
make shell        a prompt in that guest, with stk loaded
make check        the unit tests and one short boot
make test         unit tests, then guest tests; T=PROGRAM or T=PROGRAM:TEST
make test-all     the same on every kernel of scripts/kernels, or on KERNELS='A B';
                  it leaves out what has passed with these sources, unless FRESH=1
make test-install install from the packages and from git, in clean guests
make stress       random mixes of every command; DURATION=SECONDS SEED=N CPUS=N
make sweep        every function as a target and as a root
make fuzz         libFuzzer on each parser; Z='NAME...'
make bench        stk's costs beside its peers'; B='SECTION...', PEERS=0 for speed
make lint         the linters; F='PATH...' for some files
make format       apply .clang-format; F='PATH...' for some files
make manual       bring the commands of stkctl.8 up to date with --help
make clean        remove what was built, but not the downloads

Variables: ARCH CROSS_COMPILE LLVM=1 CC CFLAGS LDFLAGS KDIR BUILD WERROR=1 V=1
To leave parts out of the module: STK_WITHOUT='PART...' (see docs/install.md)
To install: PREFIX DESTDIR (see docs/install.md)
For guests: KERNEL=NAME or KDIR=TREE, JOBS ACCEL=kvm QEMU (see docs/testing.md)
endef

help:
	@:$(info $(help))
