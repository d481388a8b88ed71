/* SPDX-License-Identifier: GPL-2.0 */
/* Split from this header in Linux 3.17. */
#include <linux/hrtimer.h>
