// Package parallel spreads loops over threads when they are long enough to pay.
package parallel

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// Grain is the least work, in table entries visited, that is worth waking
// another thread for: some tens of microseconds.
const Grain = 150_000

// Threads returns how many of the available threads the given work can feed. A thread that
// has been idle for long wakes slowly, so each needs a few grains.
func Threads(available int, work int64) int {
	return int(max(1, min(int64(available), work/(4*Grain))))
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

// Lockstep runs steps on all threads at once, and after each calls between on one, which
// may end them. The threads wait awake, so a step may be far shorter than [Grain].
func Lockstep(threads, steps int, do func(worker, step int), between func() (goOn bool)) {
	var (
		done, released atomic.Int64
		group          sync.WaitGroup
	)
	await := func(counter *atomic.Int64, count int) {
		for spins := 1; counter.Load() < int64(count); spins++ {
			if spins%1024 == 0 {
				runtime.Gosched()
			}
		}
	}
	const ended = math.MaxInt64
	for worker := 1; worker < threads; worker++ {
		group.Go(func() {
			for step := 0; step < steps && released.Load() != ended; step++ {
				do(worker, step)
				done.Add(1)
				await(&released, step+1)
			}
		})
	}
	for step := range steps {
		do(0, step)
		if await(&done, (step+1)*(threads-1)); !between() {
			break
		}
		released.Add(1)
	}
	released.Store(ended)
	group.Wait()
}
