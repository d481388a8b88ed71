// SPDX-License-Identifier: GPL-2.0

// Parks goroutines in many ways, prints its own dump of them, and stays.
//
// With the argument "spin", one more goroutine never stops running. Each SIGUSR1
// is answered with the line "alive".
package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	workers = 25
	// Go's own dump leaves out some of a stack of over 100 frames.
	depth = 500
)

var (
	never = make(chan int)
	turns uint64
)

type pair struct {
	name  string
	count int16
}

type waiter interface{ wait() }

// Calling this through an interface takes a wrapper.
//
//go:noinline
func (p pair) wait() { <-never }

//go:noinline
func callThrough(w waiter) { w.wait() }

//go:noinline
func worker(id int) { inlinedOuter() }

func inlinedOuter() { inlinedInner() }

func inlinedInner() { <-never }

//go:noinline
func manyArgs(full chan int, a int8, p pair, list []int, b, c, d, e, f uint32) int {
	full <- 0
	return int(a) + len(p.name) + len(list)
}

//go:noinline
func generic[T any](value T) T {
	time.Sleep(time.Hour)
	return value
}

//go:noinline
func recurse(left int) int {
	if left == 0 {
		select {}
	}
	return recurse(left-1) + 1
}

//go:noinline
func fault(pointer *int) int {
	defer func() { select {} }()
	return *pointer
}

func lockedToThread() {
	runtime.LockOSThread()
	select {}
}

func inSyscall() {
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		panic(err)
	}
	syscall.Read(ends[0], make([]byte, 1))
}

func inFinalizer() {
	runtime.SetFinalizer(new(pair), func(*pair) { select {} })
	runtime.GC()
}

//go:noinline
func spinInner(step uint64) {
	for {
		atomic.AddUint64(&turns, step)
	}
}

//go:noinline
func spinOuter() { spinInner(1) }

func park() {
	var held sync.Mutex

	held.Lock()
	inFinalizer()
	for id := 0; id < workers; id++ {
		go worker(id)
	}
	go held.Lock()
	go callThrough(&pair{"wrapped", 1})
	go manyArgs(make(chan int), -1, pair{"sent", 2}, []int{3}, 4, 5, 6, 7, 8)
	go generic("text")
	go recurse(depth)
	go fault(nil)
	go lockedToThread()
	go inSyscall()
}

// Waits until its dump stays the same, so that all have parked.
func settledDump() string {
	buffer := make([]byte, 1<<20)
	for last, calm := "", 0; ; time.Sleep(50 * time.Millisecond) {
		dump := string(buffer[:runtime.Stack(buffer, true)])
		// The first goroutine is this one.
		_, dump, _ = strings.Cut(dump, "\n\n")
		if dump != last || strings.Contains(dump, "[runnable") {
			last, calm = dump, 0
		} else if calm++; calm == 2 {
			return dump
		}
	}
}

func main() {
	signals := make(chan os.Signal, 1)

	// A collection may move a stack, and so change the arguments on it.
	debug.SetGCPercent(-1)
	signal.Notify(signals, syscall.SIGUSR1)
	park()
	dump := settledDump()
	if len(os.Args) > 1 && os.Args[1] == "spin" {
		go spinOuter()
	}
	fmt.Print(dump, "\nready\n")
	for range signals {
		fmt.Println("alive")
	}
}
