/* SPDX-License-Identifier: GPL-2.0 */
/* Split from this header in Linux 4.6. */
#include <linux/cpu.h>
