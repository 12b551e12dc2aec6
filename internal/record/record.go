// Package record keeps the best labelling and the best bound of a solve, and
// says when they make a proof.
package record

import (
	"math"

	"github.com/taut-mrf/taut/internal/problem"
)

// Record serves one goroutine. Every labelling is rescored on the model itself.
type Record struct {
	scale  *problem.Scale
	gap    float64
	notify func(*Record)

	labels []int
	score  problem.Score
	bound  float64 // on the excess

	lattice problem.Lattice

	iterations, maxIterations int
}

// New returns an empty record that is done at a proof, or at the given relative
// gap. It calls notify after each improvement.
func New(scale *problem.Scale, gap float64, notify func(*Record)) *Record {
	return &Record{scale: scale, gap: gap, notify: notify, score: scale.Score(nil), maxIterations: math.MaxInt}
}

// RoundBoundsTo makes bounds count as the next excess of the lattice.
func (r *Record) RoundBoundsTo(lattice problem.Lattice) { r.lattice = lattice }

// Offer keeps the model's labelling, and the slice, if it is the best so far.
func (r *Record) Offer(labels []int) {
	if score := r.scale.Score(labels); score.Less(r.score) {
		r.labels, r.score = labels, score
		r.notify(r)
	}
}

// Raise takes note that each labelling has at least this excess, or is no better
// than the best.
func (r *Record) Raise(bound float64) {
	if bound > r.bound {
		r.bound = r.lattice.Above(bound)
		r.notify(r)
	}
}

// Count takes note of iterations: sweeps, or subgradient steps.
func (r *Record) Count(iterations int) { r.iterations += iterations }

// Iterations returns how many have been counted.
func (r *Record) Iterations() int { return r.iterations }

// Allow limits the iterations to that many in all.
func (r *Record) Allow(iterations int) { r.maxIterations = iterations }

// Left returns how many more iterations are allowed.
func (r *Record) Left() int { return r.maxIterations - r.iterations }

// Labels returns the best labelling, or nil. It is never written to again.
func (r *Record) Labels() []int { return r.labels }

// Energy returns the energy of the best labelling, or +Inf.
func (r *Record) Energy() float64 { return r.score.Energy }

// Bound returns a lower bound on the model's energy.
func (r *Record) Bound() float64 {
	if r.bound >= r.score.Excess || r.labels == nil && r.Proved() {
		return r.score.Energy
	}
	return min(r.scale.Bound(r.bound), r.score.Energy)
}

// Excess converts a difference of energies to one of excesses.
func (r *Record) Excess(energy float64) float64 { return r.scale.Excess(energy) }

// EnergyOf converts an excess to an energy.
func (r *Record) EnergyOf(excess float64) float64 { return r.scale.Bound(0) + excess/r.Excess(1) }

// Ceiling returns the excess above which labellings can be discarded.
func (r *Record) Ceiling() float64 { return r.scale.Ceiling(r.score) }

// GapTo returns how far a bound on the excess is below the ceiling. Without a
// ceiling, the bound itself gives the scale.
func (r *Record) GapTo(bound float64) float64 {
	if ceiling := r.Ceiling(); !math.IsInf(ceiling, 1) {
		return ceiling - bound
	}
	return max(0, bound)
}

// Resolves is [problem.Scale.Resolves].
func (r *Record) Resolves(excess float64) bool { return r.scale.Resolves(excess) }

// ExcessBound returns the best bound on the excess.
func (r *Record) ExcessBound() float64 { return r.bound }

// Gap is GapTo the best bound.
func (r *Record) Gap() float64 { return r.GapTo(r.bound) }

// Target returns the bound on the excess that would be a proof.
func (r *Record) Target() float64 {
	if r.lattice.Step > 0 && r.labels != nil {
		return math.Nextafter(r.score.Excess-r.lattice.Step, math.Inf(1))
	}
	return r.scale.Target(r.score)
}

// Proved reports whether the labelling is optimal or, with none, that none exists.
func (r *Record) Proved() bool { return r.bound >= r.Target() }

// WantsProof reports whether no gap will do.
func (r *Record) WantsProof() bool { return r.gap == 0 }

// Done reports whether there is a proof, or the gap is as small as was asked.
func (r *Record) Done() bool {
	if r.Proved() {
		return true
	}
	if r.gap == 0 || r.labels == nil {
		return false
	}
	energy, bound := r.Energy(), r.Bound()
	return energy-bound <= r.gap*max(math.Abs(energy), math.Abs(bound))
}
