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

// list fills in the solutions of a result, if its labelling is proved optimal.
func (r *Result) list(ctx context.Context, job method.Job, options *Options) {
	if r.Labels != nil {
		r.Solutions = []Solution{{r.Labels, r.Energy}}
	}
	if r.Status != Optimal {
		return
	}
	job.Start = r.Labels
	within := *cmp.Or(options.Within, new(math.Inf(1)))
	// One more than may be listed shows whether that is all.
	listed, end := method.List(ctx, job, cmp.Or(options.Solutions, MaxSolutions+1), job.Scale.Excess(within))
	r.Solutions = r.Solutions[:0]
	for _, l := range listed[:min(len(listed), MaxSolutions)] {
		r.Solutions = append(r.Solutions, Solution{l.Labels, l.Energy})
	}
	r.Labels, r.Energy, r.Bound = listed[0].Labels, listed[0].Energy, min(r.Bound, listed[0].Energy)
	switch {
	case end == buckets.OutOfMemory || len(listed) > MaxSolutions:
		r.StoppedBy = ListFull
	case end == buckets.OutOfWork:
		r.StoppedBy = StoppedBy(ctx)
	}
}
