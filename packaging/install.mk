# SPDX-License-Identifier: GPL-2.0
# Installing and removing: stkctl with what goes with it, and the built module.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system
SRCDIR ?= $(PREFIX)/src

version := $(shell sed -n 's/.*STK_VERSION "\(.*\)"/\1/p' include/uapi/stk/version.h)
uapi_headers := $(wildcard include/uapi/stk/*.h)
module_sources = $(shell find include kmod -name generated -prune -o \
	\( -name '*.[ch]' -o -name '*.mk' -o -name Kbuild -o -name probes \) ! -name '*.mod.c' -print)

to_stkctl = $(DESTDIR)$(BINDIR)/stkctl
to_manual = $(DESTDIR)$(DATADIR)/man/man8/stkctl.8
to_bash = $(DESTDIR)$(DATADIR)/bash-completion/completions/stkctl
to_zsh = $(DESTDIR)$(ZSHDIR)/_stkctl
to_unit = $(DESTDIR)$(UNITDIR)/stk-watch.service
to_headers = $(DESTDIR)$(INCLUDEDIR)/stk
to_docs = $(DESTDIR)$(DATADIR)/doc/stkctl
to_source = $(DESTDIR)$(SRCDIR)/stk-$(version)

.PHONY: install install-ctl install-source uninstall modules_install modules_uninstall
install: install-ctl install-source

install-ctl: $(stkctl)
	install -D $< '$(to_stkctl)'
	install -Dm 644 packaging/stkctl.8 '$(to_manual)'
	install -Dm 644 packaging/completion.bash '$(to_bash)'
	install -Dm 644 packaging/completion.zsh '$(to_zsh)'
	install -Dm 644 packaging/stk-watch.service '$(to_unit)'
	sed -i 's|^ExecStart=|&$(BINDIR)/|' '$(to_unit)'
	install -d '$(to_headers)' '$(to_docs)/docs'
	install -m 644 $(uapi_headers) '$(to_headers)'
	install -m 644 README.md CHANGELOG.md CONTRIBUTING.md '$(to_docs)'
	install -m 644 docs/* '$(to_docs)/docs'

# A file of an earlier install must not stand in for one that has moved.
install-source:
	rm -rf '$(to_source)'
	@for file in $(module_sources); do \
		install -Dm 644 $$file '$(to_source)'/$$file || exit; done
	install kmod/compat/probe.sh '$(to_source)/kmod/compat'
	install -m 644 packaging/dkms.conf '$(to_source)'
	sed -i 's/#MODULE_VERSION#/$(version)/' '$(to_source)/dkms.conf'

uninstall:
	rm -f '$(to_stkctl)' '$(to_manual)' '$(to_bash)' '$(to_zsh)' '$(to_unit)'
	rm -rf '$(to_headers)' '$(to_docs)' '$(to_source)'

release = $(or $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	'$(KDIR)/include/generated/utsrelease.h'), \
	$(error no kernel headers in $(KDIR): install them, or set KDIR))
module_root = $(or $(INSTALL_MOD_PATH),$(DESTDIR))
to_modules = $(module_root)/lib/modules/$(release)/updates
# kbuild leaves this out when it has no System.map, as with a distribution's headers.
depmod = $(if $(module_root),,depmod -a '$(release)')

modules_install:
	@test -e kmod/stk.ko || { echo "there is no kmod/stk.ko: run make first" >&2; exit 1; }
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)/kmod' $(strip $(kbuild_vars)) \
		INSTALL_MOD_PATH='$(module_root)' INSTALL_MOD_DIR=updates modules_install
	$(depmod)

modules_uninstall:
	rm -f '$(to_modules)'/stk.ko*
	[ ! -d '$(to_modules)' ] || rmdir --ignore-fail-on-non-empty '$(to_modules)'
	$(depmod)
