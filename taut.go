// Package taut finds the lowest-energy labelling of a discrete Markov random
// field, and proves how good it is.
//
// Build a model with package mrf, or read one with package format, and pass it
// to [Solve]. Every result carries a lower bound that holds for all labellings.
package taut

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taut-mrf/taut/internal/method"
)

// MaxThreads is the most threads that [Options] may ask for.
const MaxThreads = 1024

// Options tunes [Solve]. The zero value runs the default method on all cores,
// until it has a proof.
type Options struct {
	// Method is one of [Methods]; "" means the first.
	Method string
	// TimeLimit is wall time; 0 means none.
	TimeLimit time.Duration
	// Gap stops the solve once energy − bound ≤ Gap·max(|energy|, |bound|).
	// 0 asks for a proof.
	Gap float64
	// StopAtStall lets the default method stop short of that, once doubling its work has
	// closed less than a fifth of the gap.
	StopAtStall bool
	// Solutions asks for that many of the best labellings, and Within for all whose energy is
	// at most that much above the optimum. Either, or both, fill in Result.Solutions.
	Solutions int
	Within    *float64
	// Threads is the most threads to use; 0 means one per core.
	Threads int
	// MemoryLimit is in bytes; 0 means none. A model that needs more, by the
	// estimate of [Memory], is an error.
	MemoryLimit int64
	// Seed breaks ties. The same model, options and number of threads give the
	// same result, unless the clock or the context stops the solve.
	Seed uint64
	// Start is a labelling to begin from, or nil. The result is never worse.
	// One that the model forbids serves as a hint.
	Start []int
	// Part, if not nil, is the only labellings to search; see [Split]. Start may lie outside it.
	// The bound, and a proof, then say only that the part has nothing better.
	Part Part
	// Schedule overrides the course of a method.
	Schedule Schedule
	// LPQP is for the methods lpqp and lpqp-tree.
	LPQP LPQP
	// Progress, if not nil, is called on Solve's goroutine whenever the
	// labelling or the bound improves. It should return quickly.
	Progress func(Snapshot)
}

// Methods returns the names that Options.Method takes, the default first.
func Methods() []string {
	var names []string
	for _, m := range method.All() {
		names = append(names, m.Name)
	}
	return names
}

// Check returns an error if the options are invalid for any model.
func (o *Options) Check() error {
	switch {
	case o.Method != "" && !slices.Contains(Methods(), o.Method):
		return fmt.Errorf("unknown method %q: choose one of %s", o.Method, strings.Join(Methods(), ", "))
	case o.TimeLimit < 0:
		return fmt.Errorf("the time limit is %v, but cannot be negative", o.TimeLimit)
	case !(o.Gap >= 0):
		return fmt.Errorf("the gap is %v, but must be 0 or more", o.Gap)
	case o.MemoryLimit < 0:
		return fmt.Errorf("the memory limit is %d, but cannot be negative", o.MemoryLimit)
	case o.Threads < 0 || o.Threads > MaxThreads:
		return fmt.Errorf("%d threads: choose 1 to %d, or 0 for one per core", o.Threads, MaxThreads)
	}
	name := methodNamed(o.Method).Name
	return cmp.Or(o.Schedule.check(name), o.LPQP.check(name), o.checkList(name))
}

// ErrUnsuited is wrapped by the error for a model that the method cannot take.
var ErrUnsuited = method.ErrUnsuited

func methodNamed(name string) method.Method {
	return method.All()[max(0, slices.Index(Methods(), name))]
}
