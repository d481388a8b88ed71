/* SPDX-License-Identifier: GPL-2.0 */
/* What each version of libtwo has. */
#ifndef TWO_H
#define TWO_H

int two_add(int number);

#endif /* TWO_H */
