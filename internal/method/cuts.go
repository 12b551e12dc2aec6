package method

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/cuts"
	"github.com/taut-mrf/taut/internal/exact"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// Cuts have this many turns to take the lead. Only an Ising model's start from nothing.
	spinTrial, tableTrial = 24, 8
	// Those of a general problem wait until the work so far is worth their set-up.
	workPerTableByte = 2
)

// cutSide is the part of auto that works by linear programming with cycle inequalities.
type cutSide struct {
	cutting prover
	cutter  *exact.BranchAndCut
	cutsOf  *problem.Problem // pruning may since have given the messages a smaller one

	spinsChecked *problem.Problem
	largestSpin  float64 // its largest cost, or +Inf if it is no Ising model
}

// canCut takes up an Ising model at once. Any other waits until clusters are stuck, since its
// program is larger than the state, and starts from that.
func (r *autoRun) canCut() bool {
	switch {
	case r.cutter != nil:
		r.cutting.eager = r.cutting.eager && !r.cutter.Branched()
		return !r.cutter.Ended()
	case r.slow && r.canCutSpins():
		r.cutting.trial, r.cutting.eager = spinTrial, true
	case r.slow && r.hasCeiling() && r.isStuck() && cuts.TableBytes(r.state) < min(r.spare()/2, r.state.Work()/workPerTableByte):
		// They are the way forward where clusters have brought the gap down, and searches cannot.
		r.cutting.trial, r.cutting.nextTurn = tableTrial, cuts.TableBytes(r.state)
		r.cutting.eager = r.record.Gap() < narrowGap*r.record.Ceiling() &&
			!slices.ContainsFunc(r.provers, func(p *prover) bool { return p.bound() > r.messages.bound() })
	default:
		return false
	}
	return true
}

// isStuck is true if neither the bound nor the labelling is moving fast.
func (r *autoRun) isStuck() bool {
	return r.state.Work() > improveAfter && r.leftByDoubling() > 0.5 && r.moving.spent > 0 && !slices.ContainsFunc(r.movers, (*mover).paying)
}

func (r *autoRun) hasCeiling() bool { return r.best != nil && !math.IsInf(r.record.Ceiling(), 1) }

// canCutSpins is false with hard constraints, or costs that stand for them. In Ising form
// those would drown the rest.
func (r *autoRun) canCutSpins() bool {
	if p := r.problem; r.spinsChecked != p {
		r.spinsChecked, r.largestSpin = p, math.Inf(1)
		if p.HasSpins() && !p.Forbids() {
			r.largestSpin, _ = p.Largest()
		}
	}
	return r.hasCeiling() && r.largestSpin < r.record.Ceiling()/4 && cuts.SpinBytes(r.problem, r.threads) < r.spare()/2
}

func (r *autoRun) cut(ctx context.Context, budget int64) (work int64, bound float64) {
	before := int64(0)
	if r.cutter == nil {
		r.beginCuts()
		r.cutting.nextTurn, budget = 0, 1
	} else {
		before = r.cutter.Work()
	}
	for !r.over(ctx) && !r.cutter.Ended() && work < budget {
		r.cutter.Step(ctx, convert(r.best, r.problem, r.cutsOf))
		r.record.Count(1)
		work = r.cutter.Work() - before
	}
	return work, r.cutter.Bound()
}

func (r *autoRun) beginCuts() {
	p, memory := r.problem, r.spare()/2
	r.cutter = &exact.BranchAndCut{
		Record: r.record, Random: r.random, Threads: r.threads, Memory: memory,
		Found: func(labels []int32) []int32 {
			r.consider(convert(labels, p, r.problem))
			return convert(r.best, r.problem, p)
		},
	}
	if r.canCutSpins() {
		r.cutter.Relaxation = cuts.OfSpins(p.Spins(problem.Huge), r.record.Ceiling(), r.threads, r.random)
	} else {
		r.cutter.Relaxation = cuts.OfState(r.state, r.best, r.record.Ceiling(), r.threads, r.random)
	}
	r.cutsOf, r.memory = p, r.memory-memory
}

// convert returns a copy of a labelling, for another problem of the same model.
func convert(labels []int32, from, to *problem.Problem) []int32 {
	if from == to {
		return slices.Clone(labels)
	}
	return to.Lower(from.Lift(labels))
}
