// Package dual bounds a problem from below by reparametrising it.
//
// A region is a variable, a factor, or a cluster over a short cycle of pairs. A
// link joins a region to a child, a variable or factor within it, and carries a
// message: cost that the child has handed up. A region's belief is
//
//	own costs + messages from its children − messages to its parents.
//
// Each message is added once and subtracted once, so the beliefs of a labelling
// sum to its cost, and their minima to a lower bound. [State.Climb] raises that
// bound by sequential reweighted message passing (Kolmogorov 2015), which is
// TRW-S on pairwise problems.
package dual

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/problem"
)

// State is one reparametrisation. Between calls (see check):
//   - a message entry is finite, or +Inf because no labelling that the masks
//     allow selects it at finite cost;
//   - a factor with parents holds its own costs less its messages to them, as
//     kernel.Settle computes it;
//   - low[r] is at most the least belief of region r, unless r is in stale.
//
// The problem's tables are never written to. A State serves one goroutine, and
// spreads long loops over its threads itself.
type State struct {
	*graph
	// memory has a block per variable, factor with parents and pair of few labels:
	// the messages to its parents, then its held table. A variable holds its
	// masked costs.
	memory []float64
	low    []float64 // by region

	stale    []int32
	isStale  []bool // by region
	focus    focus
	momentum momentum
	trail    trail
	workers  []*scratch
	entries  []int32 // for Slacks: what the labelling selects, by factor
	queue    []int32 // for Unsettled
	work     int64
}

// scratch is the working memory of one thread.
type scratch struct {
	belief, marginal, path, turned []float64
}

// New returns the state with no messages, in which the given cycles are clusters.
// Its sweeps use up to the given number of threads.
func New(p *problem.Problem, cycles []Cycle, threads int) *State {
	s := newState(newGraph(p, cycles, threads), threads)
	for r := range p.Factors() {
		region := &s.regions[r]
		last := p.Scope(r)[len(p.Scope(r))-1]
		for row := range slices.Chunk(s.messages(region), int(region.width)) {
			kernel.Fill(row[p.Labels[last]:], math.Inf(1))
		}
		if region.holds {
			copy(s.held(region), p.Tables[r])
		}
	}
	return s
}

func newState(g *graph, threads int) *State {
	s := &State{
		graph:   g,
		memory:  make([]float64, g.memorySize+kernel.FewSlack),
		low:     make([]float64, len(g.regions)),
		isStale: make([]bool, len(g.regions)),
		workers: make([]*scratch, threads),
	}
	s.stale = make([]int32, 0, len(g.regions))
	for r := range g.regions {
		s.markStale(int32(r))
	}
	s.Focus(nil)
	s.restart()
	return s
}

// Clone returns a state with the same messages and masks, for another goroutine.
// It uses one thread, and has nothing to undo.
func (s *State) Clone() *State {
	clone := newState(s.graph, 1)
	copy(clone.memory, s.memory)
	return clone
}

// Problem returns the problem that the state bounds.
func (s *State) Problem() *problem.Problem { return s.problem }

// Cycles returns the clusters. The slice must not be written to.
func (s *State) Cycles() []Cycle { return s.cycles }

// Bytes estimates the memory of the state, without its problem and its trail.
func (s *State) Bytes() int64 {
	const perRegion, perLink = 120, 56
	return 2*8*int64(len(s.memory)) + perRegion*int64(len(s.regions)) + perLink*int64(len(s.links))
}

// Work returns the work done so far, roughly in table entries visited.
func (s *State) Work() int64 { return s.work }

// AddWork counts work that others did on the state's behalf.
func (s *State) AddWork(work int64) { s.work += work }

func (s *State) scratch(worker int) *scratch {
	if s.workers[worker] == nil {
		// Each ends with a cache line to spare, so that threads share none.
		buffer := func(size int) []float64 { return make([]float64, size+8)[:size] }
		s.workers[worker] = &scratch{
			buffer(s.largestBelief), buffer(s.largestChild), buffer(s.largestPath), buffer(s.largestPath),
		}
	}
	return s.workers[worker]
}

// messages returns all that the region sends to its parents, end to end.
func (s *State) messages(r *region) []float64 {
	return s.memory[r.memory:][:int(r.parents)*int(r.size)]
}

func (s *State) message(l *link) []float64 { return s.memory[l.memory:][:l.size] }

func (s *State) held(r *region) []float64 {
	return s.memory[r.memory+int(r.parents)*int(r.size):][:r.size]
}

// base returns the belief of factor f but for the messages from its children.
func (s *State) base(f int32) []float64 {
	if r := &s.regions[f]; r.holds {
		return s.held(r)
	}
	return s.problem.Tables[f]
}

func (s *State) markStale(r int32) {
	if !s.isStale[r] {
		s.isStale[r] = true
		s.stale = append(s.stale, r)
	}
}

// Handed returns the cost, by label, that v has handed to a pair factor that it is in.
func (s *State) Handed(v, pair int32) []float64 {
	slot := slices.Index(s.problem.Scope(pair), v)
	return s.message(&s.links[s.childLinks(&s.regions[pair])[slot]])[:s.problem.Labels[v]]
}

// Replace makes each message of a pairwise problem the sum of what parts adds to it.
// It passes over NaN and entries that could overflow, so any parts give a valid bound.
func (s *State) Replace(parts func(add func(v, pair int32, costs []float64))) {
	for v := range s.problem.Variables() {
		s.touch(v)
		for row := range slices.Chunk(s.messages(&s.regions[v]), s.problem.Width(v)) {
			clear(row[:s.problem.Labels[v]])
		}
	}
	parts(func(v, pair int32, costs []float64) {
		message := s.Handed(v, pair)
		for label, cost := range costs {
			if math.Abs(cost) < problem.Penalty {
				message[label] += cost
			}
		}
	})
	s.restart()
}
