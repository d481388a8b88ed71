# SPDX-License-Identifier: GPL-2.0
# Print COUNT distinct folded stacks of 10 to 30 frames, out of 5,000 functions.
#
# With SHAPE "apart", any function calls any other, so stacks share next to
# nothing. With "tree", each calls one of four, and mostly the first.

# The same on every awk; the products stay below 2^53.
function random(limit)
{
	seed = seed * 48271 % 2147483647
	return seed % limit
}

BEGIN {
	seed = 1
	for (i = 0; i < 5000; i++)
		name[i] = ";module_" i % 50 "_function_" i
	for (n = 0; n < count; n++) {
		line = "app"
		callee = 0
		for (depth = 8 + random(21); depth; depth--) {
			if (shape == "apart")
				callee = random(5000)
			else
				callee = (callee * 7 + 1 + (random(3) ? 0 : random(4))) % 5000
			line = line name[callee]
		}
		print line ";leaf_" n, 1 + random(100)
	}
}
