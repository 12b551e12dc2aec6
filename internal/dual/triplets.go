package dual

import (
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
)

// triplets returns the one or two triplets, each ascending, that make up a cluster. Those
// of a 4-cycle share the chord from its first variable.
func (c *Cycle) triplets() [][]int32 {
	if c[3] < 0 {
		return [][]int32{slices.Sorted(slices.Values(c[:3]))}
	}
	return [][]int32{slices.Sorted(slices.Values(c[:3])), slices.Sorted(slices.Values([]int32{c[2], c[3], c[0]}))}
}

// TripletEntries returns the entries that [State.WithTriplets] adds to the problem, at most.
func (s *State) TripletEntries() (entries int64) {
	for i := range s.cycles {
		for _, scope := range s.cycles[i].triplets() {
			entries += int64(s.problem.Labels[scope[0]]) * int64(s.problem.Labels[scope[1]]) * int64(s.problem.Width(scope[2]))
		}
	}
	return entries
}

// WithTriplets returns a state with the same relaxation and about the same bound, whose
// problem has factors of zeros in place of the clusters.
func (s *State) WithTriplets() *State {
	var scopes [][]int32
	for i, c := range s.cycles {
		if scopes = append(scopes, s.cycles[i].triplets()...); c[3] >= 0 {
			scopes = append(scopes, []int32{c[0], c[2]})
		}
	}
	p := s.problem.WithFactors(scopes)
	next, successor := New(p, nil, len(s.workers)), slices.Repeat([]int32{-1}, len(s.regions))
	for f := range s.problem.Factors() {
		successor[f] = p.Find(s.scope(f)...)
	}
	next.inherit(s, successor, func(dst, src []float64, _ int32) { copy(dst, src) })
	w := next.scratch(0)
	for i, c := range s.cycles {
		triplets := s.cycles[i].triplets()
		for slot, from := range s.childLinks(&s.regions[int(s.problem.Factors())+i]) {
			triplet := p.Find(triplets[min(slot/2, len(triplets)-1)]...)
			message := next.message(&next.links[next.linkBetween(triplet, successor[s.links[from].child])])
			kernel.Spread(message, message, s.message(&s.links[from]), firstRow, len(message), true)
		}
		if c[3] < 0 {
			continue
		}
		// The chord gathers the two halves' min-marginals, so that they are minimised together.
		for _, scope := range triplets {
			link := next.linkBetween(p.Find(scope...), p.Pair(c[0], c[2]))
			next.marginal(w, next.message(&next.links[link]), link, kernel.Minus)
		}
	}
	for f := p.Variables(); f < p.Factors(); f++ {
		next.settle(f)
	}
	next.audit()
	return next
}

// linkBetween returns the link between two regions, or −1.
func (g *graph) linkBetween(parent, child int32) int32 {
	for _, i := range g.childLinks(&g.regions[parent]) {
		if g.links[i].child == child {
			return i
		}
	}
	return -1
}

// MostLinks returns the most parents or children that a region has.
func (s *State) MostLinks() (most int) {
	for _, r := range s.regions {
		most = max(most, int(r.parents), int(r.children))
	}
	return most
}

// Children calls visit with each factor that hands cost to f, and with that cost.
func (s *State) Children(f int32, visit func(child int32, message []float64)) {
	for _, i := range s.childLinks(&s.regions[f]) {
		visit(s.links[i].child, s.message(&s.links[i]))
	}
}

// Excesses writes how far each entry's belief is above the factor's share of
// [State.Bound], to within rounding. Those of different factors add up.
func (s *State) Excesses(dst []float64, f int32) {
	s.refresh()
	if r := &s.regions[f]; r.children == 0 {
		s.variableBelief(dst, f)
	} else {
		s.addChildren(dst, s.base(f), r, -1)
	}
	for i := range dst {
		dst[i] = max(0, dst[i]-s.low[f])
	}
}
