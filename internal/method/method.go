// Package method holds the schedules that users choose among. They decide what
// to do next by counted work, so a seed reproduces a run; the clock only stops it.
package method

import (
	"context"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

// Job is what a method works on.
type Job struct {
	Problem *problem.Problem
	Record  *record.Record
	Start   []int // a labelling of the model, allowed or not; may be nil
	Threads int
	Seed    uint64
	// SpareMemory is the bytes that it may use beyond one bare dual state.
	SpareMemory int64
}

// Method works until the job's record is done, ctx ends, or it has nothing left
// to try.
type Method struct {
	Name string
	Run  func(ctx context.Context, job Job)
}

// All returns the methods, the default first.
func All() []Method { return []Method{{"auto", auto}, {"trws", trws}} }
