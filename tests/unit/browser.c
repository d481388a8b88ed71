// SPDX-License-Identifier: GPL-2.0
/* Gives the flame graph's tests in browsers, which print their own TAP, a place here. */
#include <err.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	/* The runner names one test as "-t NAME". */
	execlp("node", "node", "tests/browser/flame.js",
	       argc > 2 ? argv[2] : NULL, NULL);
	err(1, "node");
}
