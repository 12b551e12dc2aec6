package exact

import (
	"context"

	"github.com/taut-mrf/taut/internal/problem"
)

const islandReach, islandBytes = 1.6, 1 << 31

// Islands solves islands within one effort for all of them.
type Islands struct {
	Effort
	Done   int64 // work
	Failed bool  // one has been too hard
}

// Solver returns a solver that gives each island half of the work that is left, and at least
// enough for a narrow one.
func (i *Islands) Solver(ctx context.Context) problem.Solver {
	return func(p *problem.Problem, ceiling float64) ([]int32, float64) {
		if ctx.Err() != nil {
			return nil, 0
		}
		e := i.Effort
		e.Memory = min(e.Memory, islandBytes)
		e.Work, e.Reach = 8000*int64(1+p.Factors())+max(0, e.Work-i.Done)/2, islandReach
		a := ByBuckets(ctx, p, nil, ceiling, ceiling, e)
		if i.Done += a.Work; !a.Complete {
			i.Failed, a.Labels = true, nil
		}
		return a.Labels, a.Bound
	}
}
