# SPDX-License-Identifier: GPL-2.0
# stk for OpenWrt. Link this directory of a checkout into the tree as package/stk.

include $(TOPDIR)/rules.mk
include $(INCLUDE_DIR)/kernel.mk

STK_SOURCE ?= $(realpath $(CURDIR)/../..)

PKG_NAME:=stk
PKG_VERSION:=$(shell sed -n 's/.*STK_VERSION "\(.*\)"/\1/p' $(STK_SOURCE)/include/uapi/stk/version.h)
PKG_RELEASE:=1
PKG_LICENSE:=GPL-2.0-only
PKG_LICENSE_FILES:=LICENSE
PKG_BUILD_PARALLEL:=1
PKG_EXTMOD_SUBDIRS:=kmod
PKG_CONFIG_DEPENDS:=CONFIG_STK_WITHOUT

include $(INCLUDE_DIR)/package.mk

define KernelPackage/stk
  SUBMENU:=Other modules
  TITLE:=Stacks, call timing and profiles without BPF
  FILES:=$(PKG_BUILD_DIR)/kmod/stk.ko
endef

define KernelPackage/stk/config
	config STK_WITHOUT
		string "Parts to leave out of stk.ko"
		depends on PACKAGE_kmod-stk
endef

define Package/stkctl
  SECTION:=devel
  CATEGORY:=Development
  TITLE:=Stacks, call timing and profiles without BPF
  DEPENDS:=+kmod-stk +libnl-genl +libpthread
endef

define Package/stkctl/description
  The thin build of stkctl. It shows what each task waits on and where the time
  goes, or makes a recording for the full build on a desktop.
endef

define Build/Prepare
	mkdir -p $(PKG_BUILD_DIR)
	$(CP) $(addprefix $(STK_SOURCE)/,LICENSE Makefile ctl include kmod packaging scripts) \
		$(PKG_BUILD_DIR)
endef

define Build/Compile
	+$(KERNEL_MAKE) $(PKG_JOBS) M=$(PKG_BUILD_DIR)/kmod \
		STK_WITHOUT='$(call qstrip,$(CONFIG_STK_WITHOUT))' modules
	+$(MAKE) $(PKG_JOBS) -C $(PKG_BUILD_DIR) ctl THIN=1 SHARED=1 BUILD=build \
		CC='$(TARGET_CC)' CFLAGS='$(TARGET_CFLAGS)' CPPFLAGS='$(TARGET_CPPFLAGS)' \
		LDFLAGS='$(TARGET_LDFLAGS)'
endef

define Package/stkctl/install
	$(INSTALL_DIR) $(1)/usr/bin
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/build/thin/stkctl $(1)/usr/bin
endef

$(eval $(call KernelPackage,stk))
$(eval $(call BuildPackage,stkctl))
