// SPDX-License-Identifier: GPL-2.0

package main

import (
	"fmt"
	"os"
)

//go:noinline
func climb(left int) int {
	if left == 0 {
		return 0
	}
	return climb(left-1) + 1
}

// With the argument "climb", the program only outgrows a new goroutine's stack, and ends.
func init() {
	if len(os.Args) > 1 && os.Args[1] == "climb" {
		height := make(chan int)

		go func() { height <- climb(300) }()
		fmt.Println("climbed", <-height)
		os.Exit(0)
	}
}
