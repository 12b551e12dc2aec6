package method

import (
	"cmp"
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/eliminate"
	"github.com/taut-mrf/taut/internal/primal"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// Labellings get no work until the bound has had improveAfter, in which most proofs
	// come; or a quarter, if there is none yet.
	improveAfter = 1 << 26
	// The gap is closing, or stuck, if doubling the work leaves less or more than this part of it.
	closing, stuck = 0.4, 0.7
	// While it is stuck the movers count as paying, up to this much work.
	stuckWork = 1 << 30
	// Once cuts have brought the gap under this part of the excess, their own labellings are better.
	narrowGap = 0.03
	// The movers' weight among the provers.
	payingWeight, idleWeight, leastWeight = 16, 2.0, 0.3
)

// A turn is at least this long, in all and per factor, and a part of a mover's work so far.
const leastTurn, turnPerFactor, turnShare = 1 << 23, 2000, 6

// mover is a way to better labellings, with its record.
type mover struct {
	move         func(r *autoRun, ctx context.Context, budget int64) (work int64)
	spent, since int64 // work in all, and since it last paid
}

// paying is true if the mover has found a better labelling in the later half of its work.
func (m *mover) paying() bool { return 2*m.since < m.spent }

// debt is its work so far, discounted if it is paying. The lowest goes next.
func (m *mover) debt() int64 {
	if m.paying() {
		return m.spent / 4
	}
	return m.spent
}

// primalSide is the part of auto that looks for labellings.
type primalSide struct {
	moving prover // all of them, as they take turns with the provers
	movers []*mover

	builtFor    *problem.Problem
	annealer    *primal.Annealer
	eliminators []*eliminate.Eliminator // by thread
}

func newPrimalSide() primalSide {
	return primalSide{
		moving: prover{turn: (*autoRun).improve},
		movers: []*mover{{move: (*autoRun).anneal}, {move: (*autoRun).solveBlocks}, {move: (*autoRun).roundConfidently}},
	}
}

// moversWeight is 0 if they have no memory: they work in the room left for a second state.
func (r *autoRun) moversWeight() float64 {
	r.moving.nextTurn = max(leastTurn, turnPerFactor*int64(r.problem.Factors()))
	switch work, left := r.state.Work(), r.leftByDoubling(); {
	case work < improveAfter/4 || r.best == nil || r.spare() <= 0:
		return 0
	case r.record.Labels() == nil:
		return payingWeight
	case work < improveAfter || r.messages.trial > 0 && r.cutter == nil:
		return 0
	case left < closing, r.cutter != nil && r.record.Gap() < narrowGap*r.record.Ceiling():
		return leastWeight
	case slices.ContainsFunc(r.movers, (*mover).paying), left > stuck && r.moving.spent < stuckWork:
		return payingWeight
	}
	return idleWeight
}

// improve gives one mover a turn.
func (r *autoRun) improve(ctx context.Context, _ int64) (work int64, bound float64) {
	if r.builtFor != r.problem {
		r.builtFor, r.annealer, r.eliminators = r.problem, nil, make([]*eliminate.Eliminator, r.threads)
	}
	m, before := slices.MinFunc(r.movers, func(a, b *mover) int { return cmp.Compare(a.debt(), b.debt()) }), r.record.Ceiling()
	work = m.move(r, ctx, max(r.moving.nextTurn, m.spent/turnShare))
	if m.spent, m.since = m.spent+work, m.since+work; r.record.Ceiling() < before {
		m.since = 0
	}
	return work, 0
}
