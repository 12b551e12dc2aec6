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
