package method

import (
	"context"
	"math"
)

// Provers share the work by weights. Each has its own, but for these.
const (
	// The favourite is the one that would finish first, if that is within sight. Sight and sprint
	// are in doublings of the work.
	sprintWeight, favouriteWeight = 32, 12
	sprint, sight                 = 1.5, 8
	// The one with the best bound has at least this.
	highestWeight = 4
	// Its own is multiplied by trialFactor at first, and by at least leastPart if it lags.
	trialFactor, leastPart = 3, 0.1
)

// A turn is at least this long, and this part of the prover's work so far.
const leastProofTurn, proofTurnShare = 1 << 22, 8

// prover is a way to raise the bound, with its record.
type prover struct {
	// turn does about the given work, and returns what it did and its own bound.
	turn    func(r *autoRun, ctx context.Context, budget int64) (work int64, bound float64)
	isReady func(r *autoRun) bool

	weight float64 // its own
	// Its weight falls in proportion once its gap is more than this many times the best.
	slack    float64
	trial    int     // turns before it is judged
	eager    bool    // its trial is a sprint
	nextTurn int64   // if that must be longer than usual
	certain  float64 // work within which it is about sure to finish, or 0

	spent   int64
	clock   float64 // its work, over the weights that it had
	history []point // of the later half of its work
}

type point struct {
	work  int64
	bound float64
}

// appendRecent keeps the points of the later half of the work, and one before.
func appendRecent(history []point, now point) []point {
	for history = append(history, now); len(history) > 2 && history[1].work <= now.work/2; {
		history = history[1:]
	}
	return history
}

// leftByDoubling returns the part of the gap that the last doubling of the provers' work has left.
func (r *autoRun) leftByDoubling() float64 {
	if len(r.progress) < 2 || r.record.Labels() == nil {
		return 1
	}
	return r.record.Gap() / r.record.GapTo(r.progress[0].bound)
}

func (p *prover) bound() float64 {
	if len(p.history) == 0 {
		return 0
	}
	return p.history[len(p.history)-1].bound
}

func (p *prover) budget() int64 { return max(leastProofTurn, p.nextTurn, p.spent/proofTurnShare) }

// outlook returns the work in which it would reach the target, if each doubling gains what
// the last did. That is a logarithm to base 2.
func (p *prover) outlook(target float64) float64 {
	outlook := math.Inf(1)
	if p.certain > 0 {
		outlook = math.Log2(p.certain)
	}
	if len(p.history) > 1 && p.bound() > p.history[0].bound {
		gain := (p.bound() - p.history[0].bound) / math.Log2(float64(p.spent)/float64(p.history[0].work))
		outlook = min(outlook, math.Log2(float64(p.spent))+(target-p.bound())/gain)
	}
	return outlook
}

// takeTurn gives a turn to the prover that has had the least for its weight.
func (r *autoRun) takeTurn(ctx context.Context) {
	if r.problem.Variables() == 0 { // its bound may be a rounding error short of its one labelling
		r.record.Offer(r.problem.Lift(nil))
		r.record.Raise(math.Inf(1))
		return
	}
	var ready []*prover
	for _, p := range r.provers {
		if p.isReady(r) {
			ready = append(ready, p)
		}
	}
	ready, weights := append(ready, &r.moving), append(r.weigh(ready), r.moversWeight())
	var (
		next             *prover
		weight, earliest float64
	)
	for i, p := range ready {
		length := float64(p.budget()) / weights[i]
		if p.clock == 0 {
			p.clock = r.clock
		}
		p.clock = max(p.clock, r.clock-length) // none saves up
		if weights[i] > 0 && (next == nil || p.clock+length < earliest) {
			next, weight, earliest = p, weights[i], p.clock+length
		}
	}
	before := r.state.Work()
	work, bound := next.turn(r, ctx, next.budget())
	r.state.AddWork(work)
	work = max(1, r.state.Work()-before)
	if next == &r.messages { // a round takes no notice of its budget
		next.nextTurn = work
	}
	next.trial, next.spent, next.clock = next.trial-1, next.spent+work, next.clock+float64(work)/weight
	r.clock = max(r.clock, min(next.clock, earliest))
	next.history = appendRecent(next.history, point{next.spent, max(bound, next.bound())})
	if next != &r.moving {
		r.progress = appendRecent(r.progress, point{r.state.Work() - r.moving.spent, r.record.ExcessBound()})
	}
}

func (r *autoRun) weigh(provers []*prover) []float64 {
	target := r.record.Target()
	first, highest := provers[0], provers[0]
	for _, p := range provers {
		if p.outlook(target) < first.outlook(target) {
			first = p
		}
		if p.bound() > highest.bound() {
			highest = p
		}
	}
	distance := first.outlook(target) - math.Log2(float64(r.state.Work()+1))
	weights := make([]float64, len(provers))
	for i, p := range provers {
		switch weights[i] = p.weight; {
		case p.trial > 0 && p.eager, p == first && distance < sprint:
			weights[i] = sprintWeight
		case p == first && distance < sight:
			weights[i] = favouriteWeight
		case p == highest && highest == &r.cutting:
			weights[i] = favouriteWeight
		case p == highest:
			weights[i] = max(p.weight, highestWeight)
		case p.trial > 0 && p != &r.messages:
			weights[i] *= trialFactor
		case r.record.GapTo(p.bound()) > p.slack*r.record.Gap():
			weights[i] *= max(leastPart, p.slack*r.record.Gap()/r.record.GapTo(p.bound()))
		}
	}
	return weights
}
