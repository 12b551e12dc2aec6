// Package parallel spreads loops over threads when they are long enough to pay.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Grain is the least work, in table entries visited, that is worth waking
// another thread for: some tens of microseconds.
const Grain = 150_000

// Threads returns how many of the available threads the given work can feed.
func Threads(available int, work int64) int {
	return int(max(1, min(int64(available), work/Grain)))
}

// For calls do(worker, task) for each task below tasks and waits for them all.
// Calls with the same worker, a number below threads, never overlap.
func For(threads, tasks int, do func(worker, task int)) {
	var next atomic.Int64
	drain := func(worker int) {
		for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
			do(worker, task)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(threads, tasks); worker++ {
		group.Go(func() { drain(worker) })
	}
	drain(0)
	group.Wait()
}

// Ranges is like [For], but hands out the indices below n in runs.
func Ranges(threads, n int, do func(worker, from, to int)) {
	if threads == 1 {
		do(0, 0, n)
		return
	}
	runs := min(n, 16*threads)
	For(threads, runs, func(worker, run int) { do(worker, run*n/runs, (run+1)*n/runs) })
}
