/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file of this machine, as the unwinders take it. */
#ifndef TESTS_UNIT_LIB_OBJECT_H
#define TESTS_UNIT_LIB_OBJECT_H

#include "elf/object.h"

bool load_object(struct object *object, const char *path);

#endif /* TESTS_UNIT_LIB_OBJECT_H */
