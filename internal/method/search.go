package method

import (
	"context"
	"math"

	"github.com/taut-mrf/taut/internal/branch"
	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/exact"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// A step of branch and bound takes as long as this much of the messages' work.
	workPerStep = 3
	// It may always use this much memory, which the estimate of a solve allows for.
	leastSearchBytes = 1 << 21
	// Once it has closed this part of its tree, that tells its work in all.
	leastSearched = 0.1
	// It starts afresh once the messages have cut their gap to this part.
	outdatedAt = 0.6
	// Each attempt by buckets is this many times the last. See exact.Effort for the reach.
	bucketGrowth, bucketReach = 4, 1.8
	// Dives wait until the gap is this part of the excess.
	diveGap = 0.002
)

// searchSide is the part of auto that closes the gap exactly.
type searchSide struct {
	search   *branch.Search
	searchOf *problem.Problem
	// The gap to the messages' bound when it began.
	searchGap float64

	diver                          exact.Dive
	eliminating, diving, branching prover
}

// bareState returns a state with no clusters, over the labels that the gap leaves; or nil if
// that proves the best labelling, or the memory is short.
func (r *autoRun) bareState() *dual.State {
	kept := r.keptLabels(r.record.Ceiling())
	if kept == nil || !r.canRestrict(kept) {
		return nil
	}
	return withoutClusters(r.state.Restrict(kept))
}

func withoutClusters(state *dual.State) *dual.State {
	if len(state.Cycles()) == 0 {
		return state
	}
	return state.WithCycles(func(int) bool { return false }, nil)
}

// ceiling returns an excess that no labelling of interest is above. It is finite.
func (r *autoRun) ceiling() float64 {
	r.measure()
	return min(r.record.Ceiling(), r.costliest)
}

func (r *autoRun) effort(work int64) exact.Effort {
	memory := r.spare() / 2
	if memory > Unlimited/8 { // tables would grow with the work for ever
		memory = 1 << 31
	}
	return exact.Effort{Work: work, Memory: memory, Threads: r.threads, Random: r.random, Reach: bucketReach}
}

// take records a search's labelling as it is, since the search counts on that, and then
// considers it.
func (r *autoRun) take(labels []int32, of *problem.Problem) {
	r.record.Offer(of.Lift(labels))
	r.consider(convert(labels, of, r.problem))
}

// raiseTo records a search's bound. One above every allowed labelling shows that there is none.
func (r *autoRun) raiseTo(bound float64) {
	if bound > r.costliest {
		bound = math.Inf(1)
	}
	r.record.Raise(bound)
}

// branch gives branch and bound a turn.
func (r *autoRun) branch(ctx context.Context, budget int64) (work int64, bound float64) {
	if r.search == nil || r.searchIsOutdated() {
		state := r.bareState()
		if state == nil || branch.Bytes(state.Problem(), r.threads) > max(leastSearchBytes, r.spare()/2) {
			return 4 * budget, 0
		}
		// Without its clusters the state may be no better a start, and the work so far would be lost.
		fixed := exact.Fix(ctx, state, r.ceiling(), nil, budget/4)
		if r.search == nil || r.search.Ended() || fixed.Bound(0) > r.search.Bound() || 2*fixed.Entries() < r.searchOf.Entries() {
			r.search, r.searchOf = branch.New(fixed, r.threads), state.Problem()
			r.search.Memory = max(leastSearchBytes, r.spare()/4)
		}
		work, r.searchGap = state.Work()-r.state.Work(), r.gap()
	}
	before := r.search.Work()
	for workPerStep*(r.search.Work()-before) < budget && !r.search.Ended() && !r.over(ctx) {
		r.search.Step(ctx, r.record.Target(), convert(r.best, r.problem, r.searchOf), func(labels []int32) { r.take(labels, r.searchOf) })
		r.raiseTo(r.search.Bound())
	}
	if r.branching.certain = 0; r.search.Searched() > leastSearched {
		r.branching.certain = float64(workPerStep*r.search.Work()) / r.search.Searched()
	}
	return work + workPerStep*(r.search.Work()-before), r.search.Bound()
}

// searchIsOutdated is true if it has ended with no proof, or if the messages are ahead of it and
// would give it a far better start.
func (r *autoRun) searchIsOutdated() bool {
	return r.search.Ended() || r.search.Bound() < r.bound && r.gap() < r.searchGap*outdatedAt
}

// shouldDive is true once clusters have left little of the gap.
func (r *autoRun) shouldDive() bool {
	return r.shouldSearch() && len(r.state.Cycles()) > 0 && r.gap() < diveGap*r.record.Ceiling() && r.spare() > 0
}

// dive starts afresh each time, with twice the work.
func (r *autoRun) dive(ctx context.Context, budget int64) (work int64, bound float64) {
	const mostTrailBytes = 1 << 28
	budget = max(budget, r.messages.spent/2)
	r.diving.nextTurn, r.diver.TrailBytes = 2*budget, min(mostTrailBytes, r.spare()/2)
	r.diver.Record, r.diver.Random, r.diver.Found = r.record, r.random, r.consider
	return r.diver.Run(ctx, r.state, r.best, budget), r.bound
}

// solveByBuckets makes an attempt that is larger than the last.
func (r *autoRun) solveByBuckets(ctx context.Context, budget int64) (work int64, bound float64) {
	r.eliminating.nextTurn = bucketGrowth * budget
	state := r.bareState()
	if state == nil {
		return 0, 0
	}
	p := state.Problem()
	out := exact.ByBuckets(ctx, p, state, r.ceiling(), r.record.Target(), r.effort(budget))
	if out.Entries > 0 && 16*out.Entries < float64(r.spare()) {
		// Attempts on the way to that would only add to it.
		if r.eliminating.certain = 12 * out.Entries; r.eliminating.certain < 16*float64(r.eliminating.nextTurn) {
			r.eliminating.nextTurn = max(r.eliminating.nextTurn, int64(r.eliminating.certain))
		}
	}
	if out.Labels != nil {
		r.take(out.Labels, p)
	}
	r.raiseTo(out.Bound)
	return out.Work, out.Bound
}
