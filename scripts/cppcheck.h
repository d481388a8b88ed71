/* SPDX-License-Identifier: GPL-2.0 */
/* Macros that cppcheck must know, since it reads no system headers. */

#define __user
#define __percpu
#define __rcu
#define __init
#define __exit
