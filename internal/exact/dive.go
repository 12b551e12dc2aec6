// Package exact closes gaps: by matching, elimination and search.
package exact

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

const (
	// A node sweeps in bursts while each closes a fair part of its gap.
	burstSweeps = 2
	maxBursts   = 8
	fairGain    = 0.15
	// focusRadius is how far beyond the unsettled variables a node sweeps.
	focusRadius = 2
	// The search gives up at this depth.
	maxDepth = 1 << 16
)

// Dive is depth-first branch and bound on a dual state. Its nodes are dear, but keep the
// clusters, so it suits a small gap that those have left.
type Dive struct {
	Record *record.Record
	Random *rand.Rand
	// Found is given a labelling from each node, which it may change. It should
	// offer the good ones to the record.
	Found func(labels []int32)

	// TrailBytes is the memory for undoing. The search gives up when that is full.
	TrailBytes int64

	// failures counts, by variable, the branches on it that closed at once. It
	// lasts from run to run on one problem.
	failures []float64
	problem  *problem.Problem

	state     *dual.State
	workLimit int64
	labels    []int32
	found     []int32
	active    []bool
	slack     []float64
	least     float64 // the lowest bound among the closed nodes
}

// Run searches a copy of root, starting from the given labelling, for about the
// given work at most, and returns the work done. If it covers every labelling,
// the record ends with a proof.
func (s *Dive) Run(ctx context.Context, root *dual.State, labels []int32, budget int64) (work int64) {
	if s.problem != root.Problem() {
		s.problem, s.failures = root.Problem(), make([]float64, len(labels))
	}
	s.state, s.workLimit, s.least = root.Clone(), budget, math.Inf(1)
	s.labels, s.found = slices.Clone(labels), slices.Clone(labels)
	s.active, s.slack = make([]bool, len(labels)), make([]float64, len(labels))
	if s.explore(ctx, -1, 0) {
		s.Record.Raise(s.least)
	}
	work, s.state = s.state.Work(), nil
	return work
}

// explore reports whether it covered all that the masks allow. changed is the
// variable that was masked last, or −1.
func (s *Dive) explore(ctx context.Context, changed int32, depth int) bool {
	for ; ; depth++ {
		if s.state.Work() > s.workLimit || s.state.TrailBytes() > s.TrailBytes || depth > maxDepth ||
			ctx.Err() != nil || s.Record.Done() {
			return false
		}
		if s.closes(ctx) {
			if changed >= 0 {
				s.failures[changed]++
			}
			return true
		}
		v := s.branchVariable()
		if v < 0 {
			s.Record.Offer(s.state.Problem().Lift(s.labels))
			return true
		}
		chosen, labels := s.labels[v], slices.Clone(s.labels)
		s.state.Mark()
		s.state.Mask(v, func(label int32) bool { return label != chosen })
		covered := s.explore(ctx, v, depth+1)
		s.state.Undo()
		if !covered {
			return false
		}
		s.state.Mask(v, func(label int32) bool { return label == chosen })
		s.labels, changed = labels, v
	}
}

// closes raises the node's bound and rounds it, and reports whether the bound
// reached the target.
func (s *Dive) closes(ctx context.Context) bool {
	bound := s.state.Bound()
	reached := func() bool {
		if bound < s.Record.Target() {
			return false
		}
		s.least = min(s.least, bound)
		return true
	}
	if reached() {
		return true
	}
	s.state.Unsettled(s.active, s.labels, s.Record.GapTo(bound), focusRadius)
	s.state.Focus(s.active)
	for range maxBursts {
		before := bound
		if bound = s.state.Climb(ctx, burstSweeps); reached() {
			return true
		}
		if bound-before <= fairGain*(s.Record.Target()-bound) {
			break
		}
	}
	s.state.Round(s.labels, s.active, s.Random)
	copy(s.found, s.labels)
	s.Found(s.found)
	return reached()
}

// branchVariable returns the undecided variable around which the labelling has
// the most slack, weighted by failures. If all are decided it sets the labelling
// to the only one left, and returns −1.
func (s *Dive) branchVariable() int32 {
	clear(s.slack)
	s.state.Slacks(s.labels, 0, func(scope []int32, slack float64) {
		for _, v := range scope {
			s.slack[v] += min(slack, s.Record.Ceiling(), 1e200)
		}
	})
	best, most := int32(-1), -1.0
	for v, slack := range s.slack {
		if score := slack * (1 + s.failures[v]); score > most && s.state.Live(int32(v)) > 1 {
			best, most = int32(v), score
		}
	}
	if best < 0 {
		s.state.Round(s.labels, nil, s.Random)
	}
	return best
}
