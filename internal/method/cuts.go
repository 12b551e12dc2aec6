package method

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/cuts"
	"github.com/taut-mrf/taut/internal/exact"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// Whichever of cuts and messages has the better bound does this many times the other's work.
	leadersShare = 32
	// Cuts have this many rounds to take the lead. Only an Ising model's start from nothing.
	spinTrial, tableTrial = 40, 8
	// Those of a general problem wait until the work so far is worth their set-up.
	workPerTableByte = 2
	// They may always do this much work, in which most of their proofs come.
	firstCutWork = 1 << 30
)

// cutSide is the part of auto that works by linear programming with cycle inequalities.
type cutSide struct {
	cutter    *exact.BranchAndCut
	cutsOf    *problem.Problem // pruning may since have given the messages a smaller one
	onSpins   bool
	cutRounds int
}

// cut gives the cuts their turn, if the problem is one for them.
func (r *autoRun) cut(ctx context.Context) {
	if r.cutter == nil && !r.beginCuts() {
		return
	}
	for !r.over(ctx) && !r.cutter.Ended() && r.cutsAreDue() {
		before := r.cutter.Work()
		r.cutter.Step(ctx, r.convert(r.best, r.problem, r.cutsOf))
		r.cutRounds++
		r.record.Count(1)
		r.state.AddWork(r.cutter.Work() - before)
		r.improve(ctx)
	}
}

func (r *autoRun) cutsAreDue() bool {
	own := r.cutter.Work()
	others := r.state.Work() - own
	switch {
	case r.cutter.Bound() < r.bound:
		return r.cutRounds < tableTrial || r.onSpins && r.cutRounds < spinTrial || own <= others/leadersShare
	case r.onSpins || !r.cutter.Branched():
		return (own-firstCutWork)/leadersShare <= others
	}
	return own <= others // on tables, the other search often wins
}

// beginCuts takes up an Ising model at once. Any other waits until clusters are stuck, since
// its program is larger than the state, and starts from that.
func (r *autoRun) beginCuts() bool {
	p, memory := r.problem, r.spare()/2
	var relaxation *cuts.Relaxation
	switch {
	case r.record.Labels() == nil:
		return false
	case p.HasSpins() && cuts.SpinBytes(p, r.threads) < memory:
		relaxation, r.onSpins = cuts.OfSpins(p.Spins(2*r.record.Ceiling()), r.threads, r.random), true
	case r.isStuck() && cuts.TableBytes(r.state) < min(memory, r.state.Work()/workPerTableByte):
		relaxation = cuts.OfState(r.state, r.best, r.record.Ceiling(), r.threads, r.random)
	default:
		return false
	}
	r.cutsOf, r.memory = p, r.memory-memory
	r.cutter = &exact.BranchAndCut{
		Relaxation: relaxation, Record: r.record, Random: r.random, Memory: memory,
		Found: func(labels []int32) []int32 {
			r.consider(r.convert(labels, p, r.problem))
			return r.convert(r.best, r.problem, p)
		},
	}
	return true
}

// convert returns a copy of a labelling, for another problem of the same model.
func (r *autoRun) convert(labels []int32, from, to *problem.Problem) []int32 {
	if from == to {
		return slices.Clone(labels)
	}
	return to.Lower(from.Lift(labels))
}
