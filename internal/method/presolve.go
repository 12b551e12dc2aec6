package method

import (
	"context"
	"math"

	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/presolve"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// The rules come first while the gap is this part of the excess. Otherwise they wait until the
	// work so far is worth theirs, and must leave less, since the messages start afresh.
	wideGap                             = 0.3
	presolvePerFactor, presolvePerEntry = 40000, 1000
	earlyPart, latePart                 = 0.8, 0.5
)

// presolveSide is the part of auto that shrinks the problem.
type presolveSide struct {
	rules      presolve.Rules
	presolved  int // the entries of the last problem that they were tried on
	splitTried *problem.Problem
}

// presolve goes on with what the rules leave of the problem, and says so. It tries them again each
// time pruning has halved that.
func (r *autoRun) presolve(ctx context.Context) bool {
	p, part := r.problem, latePart
	switch {
	case r.over(ctx) || r.presolved > 0 && 2*p.Entries() > r.presolved || !r.canHold(r.state.Bytes()+8*int64(p.Entries())):
		return false
	case r.presolved == 0 && r.record.Gap() > wideGap*r.record.GapTo(0):
		part = earlyPart
	case r.leftByDoubling() < closing || r.state.Work() < presolvePerFactor*int64(p.Factors())+presolvePerEntry*int64(p.Entries()):
		return false
	}
	return r.record.Resolves(r.ceiling()) && r.reduce(ctx, part)
}

// reduce applies the rules, and takes their result if it has at most that part of the variables,
// or its square of the entries.
func (r *autoRun) reduce(ctx context.Context, part float64) bool {
	p := r.problem
	reduced, work := presolve.Reduce(ctx, p, r.record.Ceiling(), r.rules)
	r.presolved = p.Entries()
	if reduced == nil {
		r.record.Raise(math.Inf(1))
		return true
	}
	r.state.AddWork(work)
	if float64(reduced.Variables()) > part*float64(p.Variables()) && float64(reduced.Entries()) > part*part*float64(p.Entries()) {
		return false
	}
	next := dual.New(reduced.WithSeparators(), nil, r.threads)
	next.AddWork(r.state.Work())
	r.adopt(next)
	r.improver.Descend(r.best, nil)
	r.record.Offer(r.problem.Lift(r.best))
	r.presolved, r.bound, r.slow, r.largest, r.prunedAt = r.problem.Entries(), 0, false, math.Inf(1), math.Inf(1)
	r.climb(ctx, firstSweeps)
	return true
}
