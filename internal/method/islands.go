package method

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/exact"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
)

// Islands, or else each component, may hold up to one variable in this many. They may do half the
// messages' work so far.
const islandPart = 8

// islandSide is the part of auto that solves small pieces exactly.
type islandSide struct {
	nextIslands    int64 // in the messages' work
	scatterChecked *problem.Problem
	scattered      bool
}

// solveIslands solves what is unsettled exactly, if that is a small part of the problem. It
// widens the islands while their borders keep the gap open.
func (r *autoRun) solveIslands(ctx context.Context) {
	spent := r.messages.spent
	if r.over(ctx) || r.record.Labels() == nil || spent < r.nextIslands || r.spare() < 0 {
		return
	}
	islands := exact.Islands{Effort: r.effort(spent / 2)}
	marked, last := make([]bool, len(r.best)), 0
	for radius := 1; !islands.Failed && islands.Done < islands.Work && !r.over(ctx); radius *= 2 {
		// Only slack that comes from rounding is left out.
		count := r.state.Unsettled(marked, r.best, 0x1p-20*r.record.Ceiling(), radius)
		if count == last || count > len(marked)/islandPart && !r.isScattered() {
			break
		}
		labels := slices.Clone(r.best)
		bound := r.state.Islands(labels, marked, islands.Solver(ctx))
		r.consider(labels)
		r.record.Raise(bound)
		last = count
	}
	r.state.AddWork(islands.Done)
	r.nextIslands = spent + 3*islands.Done
}

// isScattered reports whether each component is small enough to be an island.
func (r *autoRun) isScattered() bool {
	if p := r.problem; r.scatterChecked != p {
		r.scatterChecked, r.scattered = p, graph.AreComponentsWithin(p.Variables(), len(p.Labels)/islandPart, p.Neighbours)
	}
	return r.scattered
}
