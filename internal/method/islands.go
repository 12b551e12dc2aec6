package method

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/exact"
)

// Islands may hold up to one variable in this many, and do half the messages' work so far.
const islandPart = 8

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
		if count == last || count > len(marked)/islandPart {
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
