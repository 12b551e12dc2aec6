package method

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/primal"
	"github.com/taut-mrf/taut/internal/record"
)

// ascent is what the schedules share: a dual state, and labellings of its problem.
type ascent struct {
	record  *record.Record
	random  *rand.Rand
	threads int
	memory  int64 // bytes for all dual states and trails
	// When they were measured, no finite cost was above largest, and so no allowed
	// labelling above costliest. Both are +Inf until then.
	largest, costliest float64

	state    *dual.State
	bound    float64 // the state's own, when last measured
	improver *primal.Improver
	best     []int32 // the cheapest labelling found, allowed or not; nil at first
	rounded  []int32
}

// quickEntries is the size up to which the first rounding comes within milliseconds.
const quickEntries = 1 << 20

// newAscent leaves the state nil if the job is over before it needs one.
func newAscent(ctx context.Context, job Job) *ascent {
	a := &ascent{
		record: job.Record, random: rand.New(rand.NewPCG(job.Seed, 0)), threads: job.Threads,
		largest: math.Inf(1), costliest: math.Inf(1),
	}
	p := job.Problem.WithSeparators()
	a.improver, a.rounded = primal.NewImprover(p), make([]int32, p.Variables())
	// Where the first sweeps take long, the time limit may not wait for them.
	if job.Start != nil {
		a.best = p.Lower(job.Start)
	} else if p.Entries() > quickEntries {
		a.best = make([]int32, p.Variables())
	}
	if a.best != nil && ctx.Err() == nil {
		a.improver.Descend(a.best, nil)
		a.record.Offer(p.Lift(a.best))
	}
	if !a.over(ctx) {
		a.state = dual.New(p, nil, a.threads)
		a.memory = job.SpareMemory + a.state.Bytes()
	}
	return a
}

// adopt goes on with another state, which may have another problem.
func (a *ascent) adopt(next *dual.State) {
	if p := next.Problem(); p != a.state.Problem() {
		if a.best != nil {
			a.best = p.Lower(a.state.Problem().Lift(a.best))
		}
		a.improver, a.rounded = primal.NewImprover(p), make([]int32, p.Variables())
	}
	a.state = next
}

// forbidHugeCosts starts afresh, and says so, if the problem has costs that stand
// for "never": the best labelling avoids them, and they are so large that their
// rounding errors would stand in the way of a proof.
func (a *ascent) forbidHugeCosts() bool {
	const huge = 64
	p, ceiling := a.state.Problem(), a.record.Ceiling()
	if math.IsInf(a.largest, 1) {
		a.largest = p.Largest()
		a.costliest = p.Floor + float64(p.Factors())*a.largest
	}
	if a.largest <= huge*ceiling {
		return false
	}
	next := dual.New(p.ForbidAbove(ceiling), a.state.Cycles(), a.threads)
	next.AddWork(a.state.Work())
	a.adopt(next)
	a.largest, a.bound = ceiling, 0
	return true
}

// spare returns the bytes that would be left with a second state as large as this one.
func (a *ascent) spare() int64 { return a.memory - 2*a.state.Bytes() }

func (a *ascent) over(ctx context.Context) bool { return a.record.Done() || ctx.Err() != nil }

// The bound is measured after this many sweeps at most, which costs about one.
// Momentum that has overshot is noticed only then.
const sweepsPerMeasure = 10

// climb sweeps, records the bound, and returns how much it has risen.
func (a *ascent) climb(ctx context.Context, sweeps int) (gain float64) {
	before := a.bound
	for ; sweeps > 0 && !a.over(ctx); sweeps -= sweepsPerMeasure {
		a.bound = a.state.Climb(ctx, min(sweeps, sweepsPerMeasure))
		if a.bound > 2*a.costliest { // nothing is allowed, and the bound would rise for ever
			a.bound = math.Inf(1)
		}
		a.record.Raise(a.bound)
	}
	return a.bound - before
}

// round makes a labelling from the state, changing only the active variables if
// some are given, and keeps what is good in it.
func (a *ascent) round(active []bool) {
	if a.best == nil {
		active = nil
	}
	copy(a.rounded, a.best)
	a.state.Round(a.rounded, active, a.random)
	a.consider(a.rounded)
}

// consider improves labels in place, and fuses it with the best labelling.
func (a *ascent) consider(labels []int32) {
	a.improver.Descend(labels, a.best)
	if a.best == nil {
		a.best = slices.Clone(labels)
	} else if !a.improver.Fuse(a.best, labels) {
		return
	}
	a.record.Offer(a.state.Problem().Lift(a.best))
}

func (a *ascent) gap() float64 { return a.record.GapTo(a.bound) }
