package method

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/primal"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

// ascent is what the schedules share: a dual state, and labellings of its problem.
type ascent struct {
	record  *record.Record
	random  *rand.Rand
	sweep   func(*dual.State, context.Context, int) float64
	threads int
	memory  int64 // bytes for all dual states and trails
	// When they were measured, no finite cost was above largest, and so no allowed
	// labelling above costliest. Both are +Inf until then.
	largest, costliest float64

	problem  *problem.Problem
	state    *dual.State // of that problem; nil until start
	bound    float64     // the state's own, when last measured
	improver *primal.Improver
	best     []int32 // the cheapest labelling found, allowed or not; nil at first
	rounded  []int32
}

// quickEntries is the size up to which the first rounding comes within milliseconds.
const quickEntries = 1 << 20

func newAscent(ctx context.Context, job Job) *ascent {
	p := job.Problem.WithSeparators()
	a := &ascent{
		record: job.Record, random: rand.New(rand.NewPCG(job.Seed, 0)), sweep: (*dual.State).Climb,
		threads: job.Threads, memory: job.SpareMemory, largest: math.Inf(1), costliest: math.Inf(1),
		problem: p, improver: primal.NewImprover(p), rounded: make([]int32, p.Variables()),
	}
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
	return a
}

// start makes the state, unless the job is over before it needs one.
func (a *ascent) start(ctx context.Context) {
	if !a.over(ctx) {
		a.state = dual.New(a.problem, nil, a.threads)
		a.memory += a.state.Bytes()
	}
}

// adopt goes on with another state, which may have another problem.
func (a *ascent) adopt(next *dual.State) {
	if p := next.Problem(); p != a.problem {
		if a.best != nil {
			a.best = p.Lower(a.problem.Lift(a.best))
		}
		a.problem, a.improver, a.rounded = p, primal.NewImprover(p), p.Lower(a.problem.Lift(a.rounded))
	}
	a.state = next
}

// measure sets largest and costliest.
func (a *ascent) measure() {
	if math.IsInf(a.largest, 1) {
		a.largest, a.costliest = a.problem.Largest()
	}
}

// forbidHugeCosts starts afresh, and says so, if the problem has costs that stand
// for "never": the best labelling avoids them, and they are so large that their
// rounding errors would stand in the way of a proof.
func (a *ascent) forbidHugeCosts() bool {
	const huge = 64
	ceiling := a.record.Ceiling()
	if a.measure(); a.largest <= huge*ceiling {
		return false
	}
	next := dual.New(a.problem.ForbidAbove(ceiling), a.state.Cycles(), a.threads)
	next.AddWork(a.state.Work())
	a.adopt(next)
	a.largest, a.bound = ceiling, 0
	return true
}

// spare returns the bytes that would be left with a second state as large as this one.
func (a *ascent) spare() int64 { return a.memory - 2*a.state.Bytes() }

// canHold reports whether there is room beside the state. The estimate of a solve allows for a little.
func (a *ascent) canHold(bytes int64) bool { return bytes < a.memory-a.state.Bytes()+leastSearchBytes }

func (a *ascent) over(ctx context.Context) bool { return isOver(ctx, a.record) }

// The bound is measured after this many sweeps at most, which costs about one.
// Momentum that has overshot is noticed only then.
const sweepsPerMeasure = 10

// climb sweeps, records the bound, and returns how much it has risen.
func (a *ascent) climb(ctx context.Context, sweeps int) (gain float64) {
	before := a.bound
	for ; sweeps > 0 && !a.over(ctx); sweeps -= sweepsPerMeasure {
		burst := min(sweeps, sweepsPerMeasure, a.record.Left())
		a.raise(a.sweep(a.state, ctx, burst), burst)
	}
	if a.record.Left() <= 0 && !a.record.Done() && ctx.Err() == nil { // the last chance
		a.round(nil)
	}
	return a.bound - before
}

// raise records the bound after some more iterations.
func (a *ascent) raise(bound float64, iterations int) {
	if a.bound = bound; bound > 2*a.costliest { // nothing is allowed, and the bound would rise for ever
		a.bound = math.Inf(1)
	}
	a.record.Count(iterations)
	a.record.Raise(a.bound)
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
	a.record.Offer(a.problem.Lift(a.best))
}

func (a *ascent) gap() float64 { return a.record.GapTo(a.bound) }
