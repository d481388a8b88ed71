/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The release that these headers, stk.ko and stkctl belong to. */
#ifndef _UAPI_STK_VERSION_H
#define _UAPI_STK_VERSION_H

#define STK_VERSION "0.1.0"

#endif /* _UAPI_STK_VERSION_H */
