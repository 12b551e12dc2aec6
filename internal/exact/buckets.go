package exact

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/buckets"
	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/problem"
)

// Effort is what an attempt may use.
type Effort struct {
	Work, Memory int64
	Threads      int
	Random       *rand.Rand
	// No attempt is made if elimination would need more entries than Work to this power.
	Reach float64
}

// Attempt is the outcome of [ByBuckets].
type Attempt struct {
	buckets.Outcome
	// Entries is the size of the tables that would need no search, or 0 if that is unknown.
	Entries float64
}

// Fix sweeps a state with no clusters for about the given work, and returns its beliefs.
func Fix(ctx context.Context, state *dual.State, ceiling float64, anchor []int32, work int64) *problem.Fixed {
	const burst = 10
	for limit := state.Work() + work; state.Work()+burst*state.SweepWork() < limit && ctx.Err() == nil; {
		state.Climb(ctx, burst)
	}
	return state.Problem().Fix(state.Belief, ceiling, anchor)
}

// Holds reports whether the memory is enough for the records of a tree.
func (e Effort) Holds(p *problem.Problem) bool { return recordBytes(p) <= max(0, e.Memory) }

// recordBytes is 0 for a tree so small that the estimate of a solve allows for it.
func recordBytes(p *problem.Problem) int64 { return max(0, buckets.Bytes(p)-1<<22) }

// Tree returns the largest tree of buckets that the effort allows, or nil, and the size of one
// with no split. The state has no clusters. If it is nil, it makes one when that would help.
// The anchor is as for [problem.Problem.Fix].
func Tree(ctx context.Context, p *problem.Problem, state *dual.State, ceiling float64, anchor []int32, e Effort) (tree *buckets.Tree, entries float64, work int64) {
	if !e.Holds(p) {
		return nil, 0, 0
	}
	e.Memory -= recordBytes(p)
	order, work := buckets.FindOrder(ctx, p, math.Pow(float64(e.Work), e.Reach), e.Work/8+2000*int64(1+p.Factors()), e.Threads, e.Random)
	if order == nil {
		return nil, 0, work
	}
	for limit := min(order.Entries, float64(e.Work)/16, 1<<30); tree == nil || tree.Work > 0.7*float64(e.Work) || 16*tree.Entries > float64(e.Memory); limit /= 2 {
		if limit < 2 && tree != nil {
			return nil, order.Entries, work
		}
		tree, work = buckets.Plan(p, order, limit), work+500*int64(p.Factors())
	}
	var fixed *problem.Fixed
	if state == nil && tree.IsExact() {
		fixed = p.Fix(p.Copy, ceiling, anchor)
	} else {
		if state == nil {
			state = dual.New(p, nil, e.Threads)
		}
		before := state.Work()
		fixed = Fix(ctx, state, ceiling, anchor, min(e.Work/16, 200*state.SweepWork()))
		work += state.Work() - before
	}
	if !tree.Fill(ctx, fixed, e.Threads) {
		return nil, order.Entries, work
	}
	return tree, order.Entries, work + int64(tree.Work)
}

// ByBuckets looks for the best labelling that costs less than the target, in a [Tree].
func ByBuckets(ctx context.Context, p *problem.Problem, state *dual.State, ceiling, target float64, e Effort) (a Attempt) {
	tree, entries, work := Tree(ctx, p, state, ceiling, nil, e)
	if tree != nil {
		a.Outcome = tree.Search(ctx, target, e.Work/2, e.CacheEntries())
	}
	// Over many factors rounding adds up, but not for labellings that are like the anchor.
	if tree != nil && tree.IsExact() && tree.IsCoarse() && a.Labels != nil && a.Bound < target &&
		tree.Fill(ctx, p.Fix(p.Copy, ceiling, a.Labels), e.Threads) {
		a.Bound, work = max(a.Bound, tree.Bound()), work+int64(tree.Work)
	}
	a.Entries, a.Work = entries, a.Work+work
	return a
}

// CacheEntries returns how many results a search should have room for.
func (e Effort) CacheEntries() int { return int(min(e.Work/1024, e.Memory/4/buckets.CacheEntryBytes)) }
