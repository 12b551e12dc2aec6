package method

import (
	"context"
	"math"

	"github.com/taut-mrf/taut/internal/exact"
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

	// A search may do half the work so far, and this much more.
	firstSearchWork = 1 << 21
	maxTrailBytes   = 1 << 28
	// While clusters keep coming, the first search waits for this much work.
	searchPatience = 1 << 28
)

// autoRun is the state of the default schedule.
type autoRun struct {
	*ascent
	primalSide
	cutSide
	active   []bool  // the focus; nil for all variables
	radius   int     // of the focus
	stalls   int     // slow rounds since a cluster was last found
	prunedAt float64 // the gap when pruning was last tried

	search     exact.Search
	nextSearch int64 // in work
}

// auto solves a planar Ising model outright, and any other in rounds. Each sweeps the part
// of the problem that is unsettled, rounds it, and drops the labels that the gap rules out.
// A round that leaves more gap than it gained turns to cuts, and adds clusters. When there
// are none to add, it searches.
func auto(ctx context.Context, job Job) error {
	r := &autoRun{
		ascent: newAscent(ctx, job), primalSide: newPrimalSide(), radius: focusRadius, prunedAt: math.Inf(1),
	}
	if !r.over(ctx) {
		if labels := exact.Planar(ctx, r.problem, r.record); labels != nil && !r.over(ctx) {
			r.consider(labels)
		}
	}
	r.start(ctx)
	r.search = exact.Search{Record: r.record, Random: r.random, Found: r.consider}
	for sweeps := firstSweeps; ; sweeps = r.refocus() {
		if r.playRound(ctx, sweeps); r.over(ctx) {
			return nil
		}
	}
}

func (r *autoRun) playRound(ctx context.Context, sweeps int) {
	gain := r.climb(ctx, sweeps)
	if r.over(ctx) {
		return
	}
	if r.round(r.active); r.over(ctx) {
		return
	}
	if gain > widenBelow*r.gap() {
		r.radius = focusRadius
	} else {
		r.radius = min(2*r.radius, len(r.best))
	}
	slow := gain <= r.gap()
	if slow && r.forbidHugeCosts() {
		return
	}
	if r.prune(); slow && !r.over(ctx) {
		r.cut(ctx)
	}
	if slow && !r.over(ctx) {
		if r.stalls++; r.tighten(ctx) {
			r.stalls = 0
		}
	}
	if r.improve(ctx); !r.over(ctx) && r.searchIsDue() && r.spare() > 0 {
		r.search.TrailBytes = min(maxTrailBytes, r.spare()/2)
		r.state.AddWork(r.search.Run(ctx, r.state, r.best, firstSearchWork+r.state.Work()/2))
		r.nextSearch = 3 * r.state.Work() / 2
	}
}

// unsettled marks the variables within radius of where the best labelling
// disagrees with the state, and counts them.
func (r *autoRun) unsettled(radius int) (marked []bool, count int) {
	marked = make([]bool, len(r.best))
	return marked, r.state.Unsettled(marked, r.best, r.gap(), radius)
}

// refocus chooses what the next round sweeps, and returns how often.
func (r *autoRun) refocus() (sweeps int) {
	var count int
	if r.active, count = r.unsettled(r.radius); 4*count > 3*len(r.active) || count == 0 {
		r.active = nil
	}
	r.state.Focus(r.active)
	regions := int64(r.problem.Factors()) + int64(len(r.state.Cycles()))
	work := max(reviewWork*regions, r.state.Work()/roundShare)
	return int(max(roundSweeps, work/r.state.SweepWork()))
}

// searchIsDue is true early when there is no labelling, which search is good at finding.
func (r *autoRun) searchIsDue() bool {
	work := r.state.Work()
	if r.stalls > 1 || r.record.Labels() == nil {
		return work >= r.nextSearch
	}
	return work >= max(4*r.nextSearch, 500*r.state.SweepWork(), searchPatience)
}
