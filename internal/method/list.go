package method

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/buckets"
	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/exact"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

// Listed is a labelling of the model, with its score.
type Listed struct {
	problem.Score
	Labels []int
}

// lister lists the best labellings. It uses no rule that keeps only the optimum.
type lister struct {
	*autoRun
	scale   *problem.Scale
	optimum problem.Score
	within  float64
	most    int
	list    []Listed
}

// List returns the best labellings in order: at most that many, and up to that much excess above
// job.Start, which is optimal. If it does not finish, they are still the first of that list.
// The job needs no problem or record.
func List(ctx context.Context, job Job, most int, within float64) ([]Listed, buckets.Listing) {
	scale := job.Scale
	best := scale.Score(job.Start)
	job.Problem, job.Record = problem.NewWhole(scale), record.New(scale, 0, func(*record.Record) {})
	l := &lister{autoRun: newAutoRun(ctx, job), scale: scale, optimum: best, within: within, most: most, list: []Listed{{best, job.Start}}}
	l.state = dual.New(l.problem, nil, l.threads)
	l.measure()
	last := min((best.Excess+within)*(1+0x1p-44), l.costliest, scale.Ceiling(scale.Score(nil)))
	work := 1<<20 + 30000*int64(l.problem.Factors()) + 100*int64(l.problem.Entries())
	l.ascend(ctx, work)
	for reach := l.firstReach(); ctx.Err() == nil; {
		ceiling, before := min(last, best.Excess*(1+0x1p-44)+reach), len(l.list)
		switch end, isFull := l.listUpTo(ctx, ceiling, work); {
		case end == buckets.OutOfWork:
			work = min(4*work, 1<<60)
			l.ascend(ctx, work/4)
		case end == buckets.OutOfMemory, isFull, ceiling == last:
			return l.list, end
		case len(l.list) == before:
			reach *= 8
		default:
			reach *= 2
		}
	}
	return l.list, buckets.OutOfWork
}

// ascend raises the bound until it reaches the optimum, or the state has done that much work.
func (l *lister) ascend(ctx context.Context, work int64) {
	for l.state.Work() < work && !l.over(ctx) {
		if l.sweepAndRound(ctx); l.slow && !l.over(ctx) {
			l.tighten(ctx)
		}
		if !l.over(ctx) {
			l.refocus(l.state.Work())
		}
	}
}

// firstReach guesses how far above the optimum the list ends, and errs on the low side.
func (l *lister) firstReach() float64 {
	var costs []float64
	noise := 0x1p-16 * min(l.largest, l.optimum.Excess)
	for _, row := range l.state.ReducedCosts() {
		costs = append(costs, slices.DeleteFunc(row, func(cost float64) bool { return !(cost > noise) || math.IsInf(cost, 1) })...)
	}
	reach := cmp.Or(l.largest*0x1p-20, 1)
	if slices.Sort(costs); len(costs) > 0 {
		reach = costs[min(l.most, len(costs)/8)] / 4
	}
	// With integer costs, the second is 1.
	return max(reach, l.optimum.Excess-l.scale.Target(l.optimum), 1e-300)
}

// listUpTo lengthens the list, and reports whether it is full.
func (l *lister) listUpTo(ctx context.Context, ceiling float64, work int64) (end buckets.Listing, isFull bool) {
	restricted, effort := l.state.Restrict(l.keptLabels(ceiling)), l.effort(work)
	effort.Reach = math.Inf(1)
	state := withoutClusters(restricted)
	tree, _, _ := exact.Tree(ctx, state.Problem(), state, ceiling, effort)
	// A search needs the bound that the clusters give.
	if (tree == nil || !tree.IsExact()) && state != restricted && 64*restricted.TripletEntries() < min(work, l.spare()/4) {
		state = restricted.WithTriplets()
		tree, _, _ = exact.Tree(ctx, state.Problem(), state, ceiling, effort)
	}
	if tree == nil {
		if effort.Work > 1<<40 {
			return buckets.OutOfMemory, false
		}
		return buckets.OutOfWork, false
	}
	var list []Listed
	memory := l.spare() / 4
	most := l.most
	if ceiling > 1<<50 { // integers that large may be in another order here
		most = math.MaxInt32
	}
	end = tree.List(ctx, ceiling, most, work, memory/2, effort.CacheEntries(), func(labels []int32, bound float64) bool {
		if len(list) == l.most && bound >= l.scale.Target(list[l.most-1].Score) {
			return false
		}
		next := Listed{Labels: state.Problem().Lift(labels)}
		if next.Score = l.scale.Score(next.Labels); next.Excess > ceiling || !l.scale.IsWithin(next.Score, l.optimum, l.within) {
			return true
		}
		// Only rounding can bring one out of order.
		place := len(list)
		for place > 0 && next.Less(list[place-1].Score) {
			place--
		}
		list = slices.Insert(list, place, next)
		list, memory = list[:min(len(list), l.most)], memory-8*int64(len(next.Labels))
		return memory > 0
	})
	if len(list) >= len(l.list) {
		l.list = list
	}
	if memory <= 0 {
		end = buckets.OutOfMemory
	}
	return end, end == buckets.Finished && len(list) == l.most
}
