package taut

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/taut-mrf/taut/internal/buckets"
	"github.com/taut-mrf/taut/internal/method"
)

// MaxSolutions is the most labellings that a result lists.
const MaxSolutions = 1_000_000

// Solution is one of the best labellings.
type Solution struct {
	Labels []int
	Energy float64
}

// Lists reports whether the options ask for [Result.Solutions].
func (o *Options) Lists() bool { return o.Solutions > 0 || o.Within != nil }

func (o *Options) checkList(name string) error {
	switch {
	case o.Solutions < 0 || o.Solutions > MaxSolutions:
		return fmt.Errorf("%d solutions: choose 1 to %d", o.Solutions, MaxSolutions)
	case o.Within != nil && !(*o.Within >= 0):
		return fmt.Errorf("solutions within %v of the optimum: that must be 0 or more", *o.Within)
	case o.Lists() && name != Methods()[0]:
		return fmt.Errorf("only the method %s lists solutions, not %s", Methods()[0], name)
	case o.Lists() && o.Part != nil:
		return errors.New("a list of solutions needs the whole model, and not a part")
	case o.Lists() && o.Gap > 0:
		return errors.New("a list of solutions starts from the optimum, so the gap must be 0")
	}
	return nil
}

// list returns the result with its solutions, once the best labelling is proved optimal.
func (r *run) list(ctx context.Context) Result {
	job, optimum := r.job, r.snapshot()
	job.Start = job.Record.Labels()
	with := func(listed []method.Listed) Snapshot {
		s := optimum
		s.listed = make([]Solution, min(len(listed), MaxSolutions))
		for i := range s.listed {
			s.listed[i] = Solution{listed[i].Labels, listed[i].Energy}
		}
		s.Labels, s.Energy, s.Bound = listed[0].Labels, listed[0].Energy, min(s.Bound, listed[0].Energy)
		return s
	}
	within := job.Scale.Excess(*cmp.Or(r.options.Within, new(math.Inf(1))))
	// One more than may be listed shows whether that is all.
	listed, end := method.List(ctx, job, cmp.Or(r.options.Solutions, MaxSolutions+1), within, func(soFar []method.Listed) {
		s := with(soFar)
		r.relay(func() { r.latest = s })
	})
	reason := Proof
	switch {
	case end == buckets.OutOfMemory || len(listed) > MaxSolutions:
		reason = ListFull
	case end == buckets.OutOfWork:
		reason = StoppedBy(ctx)
	}
	return with(listed).Result(reason)
}
