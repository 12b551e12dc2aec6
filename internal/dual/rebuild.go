package dual

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
)

// WithCycles returns a state that has the clusters for which keep is true, and
// the added ones. A dropped cluster's costs fall back to its pairs, which may
// lower the bound. If an added one needs a pair that the problem lacks, the state
// has a problem with that factor too.
func (s *State) WithCycles(keep func(cluster int) bool, added []Cycle) *State {
	var chords [][]int32
	for _, cycle := range added {
		ring := cycle.Variables()
		for i, u := range ring {
			if v := ring[(i+1)%len(ring)]; s.problem.Pair(u, v) < 0 {
				chords = append(chords, []int32{u, v})
			}
		}
	}
	p := s.problem.WithFactors(chords)
	successor := make([]int32, len(s.regions))
	var cycles []Cycle
	for r := range int32(len(successor)) {
		switch c := int(r - s.problem.Factors()); {
		case c < 0 && p == s.problem:
			successor[r] = r
		case c < 0:
			successor[r] = p.Find(s.scope(r)...)
		case keep(c):
			successor[r] = p.Factors() + int32(len(cycles))
			cycles = append(cycles, s.cycles[c])
		default:
			successor[r] = -1
		}
	}
	next := New(p, append(cycles, added...), len(s.workers))
	next.inherit(s, successor, func(dst, src []float64, _ int32) { copy(dst, src) })
	return next
}

// Restrict returns a state for the problem that problem.Problem.Restrict makes
// of the kept labels, with the messages and clusters that still apply. No
// variable may be left with only a masked label.
func (s *State) Restrict(kept [][]int32) *State {
	outer := s.problem
	inner, restriction := outer.Restrict(kept)
	successor := slices.Repeat([]int32{-1}, len(s.regions))
	var (
		scope  []int32
		cycles []Cycle
	)
	for r := range int32(len(successor)) {
		scope = restriction.AppendScope(scope[:0], s.scope(r))
		switch {
		case !s.isCycle(r) && len(scope) > 0:
			successor[r] = inner.Find(scope...)
		case s.isCycle(r) && len(scope) == len(s.scope(r)):
			cycle := Cycle{3: -1}
			for i, v := range s.scope(r) {
				cycle[i] = restriction.Inner[v]
			}
			successor[r] = inner.Factors() + int32(len(cycles))
			cycles = append(cycles, cycle)
		}
	}
	next := New(inner, cycles, len(s.workers))
	next.inherit(s, successor, outer.Narrower(restriction))
	return next
}

// inherit adds each message of old to the link between the successors of its
// ends, if there is one, and carries the masks over. convert copies a table laid
// out like old's factor f.
func (s *State) inherit(old *State, successor []int32, convert func(dst, src []float64, f int32)) {
	converted := s.scratch(0).marginal
	for i := range old.links {
		was := &old.links[i]
		parent, child := successor[was.parent], successor[was.child]
		if parent < 0 {
			continue
		}
		if j := s.linkBetween(parent, child); j >= 0 {
			message := s.message(&s.links[j])
			convert(converted[:len(message)], old.message(was), was.child)
			kernel.Spread(message, message, converted, firstRow, len(message), true)
		}
	}
	for v := range old.problem.Variables() {
		if inner := successor[v]; inner >= 0 {
			convert(converted[:s.regions[inner].size], old.held(&old.regions[v]), v)
			s.Mask(inner, func(label int32) bool { return math.IsInf(converted[label], 1) })
		}
	}
	for f := s.problem.Variables(); f < s.problem.Factors(); f++ {
		s.settle(f)
	}
	s.audit()
	s.work = old.work + 8*callWork*int64(len(s.regions)) + 4*int64(len(s.memory))
}
