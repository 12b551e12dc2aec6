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
	// come (a quarter if there is none yet), nor in the first rounds, nor while doubling its work leaves less than closing of the gap.
	improveAfter = 1 << 26
	closing      = 0.4
	// Otherwise they get this many times the bound's work, if they are paying or not.
	payingShare, idleShareOfWork = 3, 0.33
	// If doubling leaves more than stuck of the gap, they count as paying up to stuckWork.
	stuck, stuckWork = 0.7, 1 << 30
	// Once cuts have brought the gap under this part of the excess, their own labellings
	// are better, and the movers get little.
	narrowGap, narrowShare = 0.03, 0.03
	// A turn is at least this long, in all and per factor, and a part of a mover's work so far.
	leastTurn, turnPerFactor, turnShare = 1 << 23, 2000, 6
)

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
	movers  []*mover
	credit  float64 // work that they may yet do
	rounds  int
	history []moment // of the later half of the bound's work

	builtFor    *problem.Problem
	annealer    *primal.Annealer
	eliminators []*eliminate.Eliminator // by thread
}

// moment is the gap after some work, less what the movers have closed since.
type moment struct {
	work int64
	gap  float64
}

func newPrimalSide() primalSide {
	return primalSide{
		movers:  []*mover{{move: (*autoRun).anneal}, {move: (*autoRun).solveBlocks}, {move: (*autoRun).roundConfidently}},
		history: []moment{{}},
	}
}

func (s *primalSide) spent() (work int64) {
	for _, m := range s.movers {
		work += m.spent
	}
	return work
}

// earn credits the movers with their share of the work since the last call.
func (r *autoRun) earn() {
	r.rounds++
	now, last := moment{r.state.Work(), r.record.Gap()}, r.history[len(r.history)-1]
	for r.history = append(r.history, now); len(r.history) > 1 && r.history[1].work <= now.work/2; {
		r.history = r.history[1:]
	}
	switch hasLabelling := r.record.Labels() != nil; {
	case now.work < improveAfter/4, hasLabelling && (now.work < improveAfter || now.gap < closing*r.history[0].gap || r.rounds < 3):
	case r.cutter != nil && r.cutRounds < 8:
	case r.cutter != nil && now.gap < narrowGap*r.record.Ceiling():
		r.credit += narrowShare * float64(now.work-last.work)
	case !hasLabelling || slices.ContainsFunc(r.movers, (*mover).paying) || now.gap > stuck*r.history[0].gap && r.spent() < stuckWork:
		r.credit += payingShare * float64(now.work-last.work)
	default:
		r.credit += idleShareOfWork * float64(now.work-last.work)
	}
}

// isStuck reports whether the last doubling of the bound's work left most of the gap.
func (r *autoRun) isStuck() bool {
	return r.state.Work() > improveAfter && r.record.Gap() > r.history[0].gap/2
}

// improve gives the movers their turns. They work in the room left for a second state.
func (r *autoRun) improve(ctx context.Context) {
	if r.over(ctx) {
		return
	}
	for r.earn(); r.credit > 0 && r.problem.Variables() > 0 && r.spare() > 0 && !r.over(ctx); {
		if r.builtFor != r.problem {
			r.builtFor, r.annealer, r.eliminators = r.problem, nil, make([]*eliminate.Eliminator, r.threads)
		}
		m, before := slices.MinFunc(r.movers, func(a, b *mover) int { return cmp.Compare(a.debt(), b.debt()) }), r.record.Ceiling()
		work := m.move(r, ctx, max(leastTurn, turnPerFactor*int64(r.problem.Factors()), m.spent/turnShare))
		r.credit, m.spent, m.since = r.credit-float64(work), m.spent+work, m.since+work
		if gain := before - r.record.Ceiling(); gain > 0 {
			m.since = 0
			for i := range r.history {
				r.history[i].gap -= gain
			}
		}
	}
}
