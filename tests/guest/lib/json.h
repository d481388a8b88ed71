/* SPDX-License-Identifier: GPL-2.0 */
/* Checking JSON Lines. */
#ifndef GUEST_JSON_H
#define GUEST_JSON_H

#include "base.h"

/*
 * Returns the number of lines. Fails the test unless each is one JSON object,
 * in valid UTF-8.
 */
int check_json_lines(const char *text);

#endif /* GUEST_JSON_H */
