// SPDX-License-Identifier: GPL-2.0
/* A library that is installed under two sonames. */
#include "two.h"

int two_add(int number)
{
	return number + 2;
}
