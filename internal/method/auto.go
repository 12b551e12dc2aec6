package method

import (
	"context"
	"math"

	"github.com/taut-mrf/taut/internal/presolve"
)

const (
	// The first round has firstSweeps. Later ones have roundSweeps or more: enough
	// to outweigh the rest of a round, which costs reviewWork per region, and to
	// make up 1/roundShare of the work so far, since momentum needs time to build.
	firstSweeps = 6
	roundSweeps = 10
	reviewWork  = 300
	roundShare  = 8

	// The focus reaches this many factors beyond the unsettled variables, and twice
	// as far after each round that closes less than widenBelow of the gap.
	focusRadius = 2
	widenBelow  = 0.3

	// The searches wait for this much work, and also while the bound is closing the gap.
	searchAfter = 1 << 21
	// A run that may stall does at least this much work.
	stallAfter, stallPerFactor = 1 << 32, 100000
)

// autoRun is the state of the default schedule.
type autoRun struct {
	*ascent
	primalSide
	cutSide
	searchSide
	presolveSide
	islandSide
	messages    prover
	provers     []*prover
	progress    []point // of the best bound
	clock       float64 // as a prover's
	stopAtStall bool
	narrowTried bool

	active   []bool  // the focus; nil for all variables
	radius   int     // of the focus
	sweeps   int     // of the next round
	slow     bool    // the last round left more gap than it gained
	reserved int64   // the bytes that clusters leave for the searches
	prunedAt float64 // the gap when pruning was last tried
}

// auto first narrows a field down, and solves outright what has a form that allows it. Then the
// provers and the movers take turns until there is a proof.
func auto(ctx context.Context, job Job) error {
	if plan := job.fieldOf(); plan == nil {
		job.makeProblem()
	} else if !job.narrowField(ctx, plan) {
		return nil
	}
	r := beginAuto(ctx, job)
	for ; !r.over(ctx) && !r.givesUp(); r.solveApart(ctx) {
		r.takeTurn(ctx)
	}
	if job.Rest != nil {
		*job.Rest = r.rest()
	}
	return nil
}

func beginAuto(ctx context.Context, job Job) *autoRun {
	r := newAutoRun(ctx, job)
	r.solveOutright(ctx)
	r.enlist()
	r.start(ctx)
	return r
}

func newAutoRun(ctx context.Context, job Job) *autoRun {
	return &autoRun{
		ascent: newAscent(ctx, job), primalSide: newPrimalSide(), presolveSide: presolveSide{rules: presolve.All &^ job.Without},
		stopAtStall: job.StopAtStall, radius: focusRadius, sweeps: firstSweeps, prunedAt: math.Inf(1), reserved: job.SpareMemory / 3,
	}
}

// enlist sets up the provers. A first turn is as long as its set-up.
func (r *autoRun) enlist() {
	// Search suits a small model best, and is seldom of use beside an Ising model's cuts.
	searching, factors := 6/max(1, math.Sqrt(float64(r.problem.Variables())/1000)), int64(r.problem.Factors())
	if r.problem.HasSpins() {
		searching /= 8
	}
	r.messages = prover{turn: (*autoRun).passMessages, isReady: func(*autoRun) bool { return true }, weight: 2, slack: 1, trial: 3}
	r.cutting = prover{turn: (*autoRun).cut, isReady: (*autoRun).canCut, weight: 1, slack: 1}
	r.diving = prover{turn: (*autoRun).dive, isReady: (*autoRun).shouldDive, weight: 6, slack: 4, trial: 2, nextTurn: 5000 * factors}
	r.eliminating = prover{
		turn: (*autoRun).solveByBuckets, isReady: (*autoRun).shouldSearch,
		weight: max(1, searching/2), slack: 2, trial: 1, nextTurn: 1<<23 + 10000*factors,
	}
	r.branching = prover{turn: (*autoRun).branch, isReady: (*autoRun).shouldSearch, weight: searching, slack: 6, trial: 1, nextTurn: 20000 * factors}
	r.provers = []*prover{&r.messages, &r.cutting, &r.eliminating, &r.diving, &r.branching}
}

func (r *autoRun) givesUp() bool {
	return r.stopAtStall && r.state.Work() > stallAfter+stallPerFactor*int64(r.problem.Factors()) && r.leftByDoubling() > fieldStall
}

func (r *autoRun) shouldSearch() bool {
	return (r.slow || r.record.Labels() == nil) && r.state.Work() > searchAfter && r.leftByDoubling() > closing
}

// passMessages plays a round. It sweeps the part of the problem that is unsettled, rounds it,
// and drops the labels that the gap rules out. A slow round solves islands, and adds clusters.
func (r *autoRun) passMessages(ctx context.Context, _ int64) (work int64, bound float64) {
	before := r.state.Work()
	if r.sweepAndRound(ctx); !r.over(ctx) && (!r.slow || !r.forbidHugeCosts()) {
		// An Ising model's cuts come first, and seldom leave a need for clusters.
		if r.prune(); r.slow && !r.presolve(ctx) && (r.cutter != nil || !r.canCutSpins()) {
			r.solveIslands(ctx)
			if r.solveIfNarrow(ctx); !r.over(ctx) {
				r.tighten(ctx)
			}
		}
	}
	if !r.over(ctx) {
		r.refocus(r.messages.spent + r.state.Work() - before)
	}
	return 0, r.bound
}

func (r *autoRun) sweepAndRound(ctx context.Context) {
	gain := r.climb(ctx, r.sweeps)
	if !r.over(ctx) {
		r.round(r.active)
	}
	if r.slow = gain <= r.gap(); gain > widenBelow*r.gap() {
		r.radius = focusRadius
	} else {
		r.radius = min(2*r.radius, len(r.best))
	}
}

// unsettled marks the variables within radius of where the best labelling
// disagrees with the state, and counts them.
func (r *autoRun) unsettled(radius int) (marked []bool, count int) {
	marked = make([]bool, len(r.best))
	return marked, r.state.Unsettled(marked, r.best, r.gap(), radius)
}

// refocus chooses what the next round sweeps, and how often, given the work of those before.
func (r *autoRun) refocus(spent int64) {
	var count int
	if r.active, count = r.unsettled(r.radius); 4*count > 3*len(r.active) || count == 0 {
		r.active = nil
	}
	r.state.Focus(r.active)
	regions := int64(r.problem.Factors()) + int64(len(r.state.Cycles()))
	work := max(reviewWork*regions, spent/roundShare)
	r.sweeps = int(max(roundSweeps, work/r.state.SweepWork()))
}
