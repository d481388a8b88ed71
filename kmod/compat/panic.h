/* SPDX-License-Identifier: GPL-2.0 */
/* The notifiers of a panic, which got their own header in Linux 5.14, and whether kdump is ready. */
#ifndef STK_COMPAT_PANIC_H
#define STK_COMPAT_PANIC_H

#include <linux/kernel.h>
#ifdef HAVE_PANIC_NOTIFIER_H
#include <linux/panic_notifier.h>
#endif

#ifdef HAVE_KEXEC_CRASH_LOADED
#include <linux/kexec.h>
#else
#define kexec_crash_loaded() false
#endif

#endif /* STK_COMPAT_PANIC_H */
