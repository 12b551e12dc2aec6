package taut

import (
	"context"
	"time"
)

// grace is how long the solver gets to end by itself, once its context has.
const grace = 50 * time.Millisecond

// watch runs work on a goroutine of its own, and reports whether it ended in time. A pass that
// lays out a large model cannot stop, and its first touches of memory alone may take seconds.
//
// What work relays runs on the caller's goroutine while work waits, or never if that has left.
func watch(ctx context.Context, work func(ctx context.Context, relay func(call func()))) (ended bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // for a call that panics
	calls, called, finished, left := make(chan func()), make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	defer close(left)
	go func() {
		defer close(finished)
		work(ctx, func(call func()) {
			select {
			case calls <- call:
				select {
				case <-called:
				case <-left:
				}
			case <-left:
			}
		})
	}()
	var overdue <-chan time.Time
	for stopping := ctx.Done(); ; {
		select {
		case call := <-calls:
			call()
			called <- struct{}{}
		case <-stopping:
			stopping, overdue = nil, time.After(grace)
		case <-overdue:
			return false
		case <-finished:
			return true
		}
	}
}
