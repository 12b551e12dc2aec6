package problem

import "github.com/taut-mrf/taut/internal/graph"

// Arity returns the most variables that a factor has.
func (p *Problem) Arity() (arity int) {
	for f := range p.Factors() {
		arity = max(arity, len(p.Scope(f)))
	}
	return arity
}

// Edges returns the scopes of a problem whose arity is at most 2. Edge e is the
// factor Variables() + e.
func (p *Problem) Edges() []graph.Edge {
	edges := make([]graph.Edge, p.Factors()-p.Variables())
	for e := range edges {
		edges[e] = graph.Edge(p.Scope(p.Variables() + int32(e)))
	}
	return edges
}

// WithPairs returns the problem with a factor of zeros on each of the pairs that
// has none.
func (p *Problem) WithPairs(pairs [][2]int32) *Problem {
	if len(pairs) == 0 {
		return p
	}
	extra := newLists(len(pairs), 2*len(pairs))
	for _, pair := range pairs {
		extra.items = append(extra.items, pair[:]...)
		extra.endList()
	}
	inner, _ := p.restrict(allLabels(p.Labels), extra)
	return inner
}
