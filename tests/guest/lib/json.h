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

/* The first number under @key. Fails the test if there is none. */
double json_number(const char *text, const char *key);

/* The lines that @regex matches, and the sum of their first numbers under @key. */
char *json_lines(const char *text, const char *regex);
double json_sum(const char *text, const char *regex, const char *key);

#endif /* GUEST_JSON_H */
