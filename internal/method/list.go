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
// progress gets it after each pass. The job needs no problem or record.
func List(ctx context.Context, job Job, most int, within float64, progress func([]Listed)) ([]Listed, buckets.Listing) {
	scale := job.Scale
	best := scale.Score(job.Start)
	job.Problem, job.Record = problem.NewWhole(scale), record.New(scale, 0, func(*record.Record) {})
	l := &lister{autoRun: newAutoRun(ctx, job), scale: scale, optimum: best, within: within, most: most, list: []Listed{{best, slices.Clone(job.Start)}}}
	switch fit := l.listTies(ctx, job.SpareMemory/4+leastSearchBytes); {
	case len(l.list) == most:
		return l.list, buckets.Finished
	case ctx.Err() != nil:
		return l.list, buckets.OutOfWork
	case !fit:
		return l.list, buckets.OutOfMemory
	}
	progress(l.list)
	l.measure()
	last := min((best.Excess+within)*(1+0x1p-44), l.costliest, scale.Ceiling(scale.Score(nil)))
	if l.listByElimination(ctx, last) {
		return l.list, buckets.Finished
	}
	if progress(l.list); ctx.Err() != nil {
		return l.list, buckets.OutOfWork
	}
	l.state = dual.New(l.problem, nil, l.threads)
	l.memory += l.state.Bytes()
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
		progress(l.list)
	}
	return l.list, buckets.OutOfWork
}

// listByElimination reports whether it has made the whole list. For a narrow problem that costs the
// same however far it reaches, so it needs no bound.
func (l *lister) listByElimination(ctx context.Context, last float64) bool {
	work := cmp.Or(largeFactorWork(l.problem), l.narrowWork(ctx))
	if work == 0 {
		return false
	}
	ceiling, effort := min(last, 2*l.optimum.Excess), l.eliminationEffort(work)
	effort.Memory -= effort.Memory / 4
	tree, _, _ := exact.Tree(ctx, l.problem, nil, ceiling, l.problem.Lower(l.record.Labels()), effort)
	if tree == nil || !tree.IsExact() {
		return false
	}
	end, isFull := l.listFrom(ctx, tree, l.problem, ceiling, effort, l.memory/4)
	return isFull || end == buckets.Finished && ceiling == last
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
	kept := l.keptLabels(ceiling)
	if !l.canRestrict(kept) {
		return buckets.OutOfMemory, false
	}
	restricted, effort := l.state.Restrict(kept), l.effort(work)
	effort.Reach = math.Inf(1)
	treeOf := func(state *dual.State) *buckets.Tree {
		tree, _, _ := exact.Tree(ctx, state.Problem(), state, ceiling, state.Problem().Lower(l.record.Labels()), effort)
		return tree
	}
	state := withoutClusters(restricted)
	tree := treeOf(state)
	// A search needs the bound that the clusters give.
	if (tree == nil || !tree.IsExact()) && state != restricted && 64*restricted.TripletEntries() < min(work, l.spare()/4) {
		state = restricted.WithTriplets()
		tree = treeOf(state)
	}
	if tree == nil {
		if effort.Work > 1<<40 || !effort.Holds(state.Problem()) {
			return buckets.OutOfMemory, false
		}
		return buckets.OutOfWork, false
	}
	return l.listFrom(ctx, tree, state.Problem(), ceiling, effort, l.spare()/4)
}

// listFrom is listUpTo, given the tree of a problem.
func (l *lister) listFrom(ctx context.Context, tree *buckets.Tree, p *problem.Problem, ceiling float64, effort exact.Effort, memory int64) (end buckets.Listing, isFull bool) {
	var list []Listed
	most := l.most
	if ceiling > 1<<50 { // integers that large may be in another order here
		most = math.MaxInt32
	}
	end = tree.List(ctx, ceiling, most, effort.Work, memory/2, effort.CacheEntries(), func(labels []int32, bound float64) bool {
		if len(list) == l.most && bound >= l.scale.Target(list[l.most-1].Score) {
			return false
		}
		next := Listed{Labels: p.Lift(labels)}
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
