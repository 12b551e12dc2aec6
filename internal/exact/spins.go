package exact

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// spins is a problem of binary pairs in Ising form. A labelling costs at least
// constant, plus the magnitude of each coupling and field that it goes against.
// A positive coupling prefers equal labels, and a positive field label 0.
type spins struct {
	constant  numeric.Sum
	edges     []graph.Edge
	couplings []float64
	fields    []float64
	sizes     []float64 // by variable: the sum of the magnitudes that make up its field
}

func newSpins(p *problem.Problem) *spins {
	n := p.Variables()
	s := &spins{edges: p.Edges(), fields: make([]float64, n), sizes: make([]float64, n)}
	s.couplings = make([]float64, len(s.edges))
	s.constant.Add(p.Floor)
	never := 2 * float64(p.Factors()) * max(1, p.Largest()) // stands for +Inf
	fields := make([]numeric.Sum, n)
	addField := func(v int32, field float64) {
		fields[v].Add(field)
		s.sizes[v] += math.Abs(field)
	}
	for v := range n {
		off, on := min(never, p.Tables[v][0]), min(never, p.Tables[v][1])
		s.constant.Add(off)
		addField(v, numeric.AddDown(on, -off))
	}
	for e, ends := range s.edges {
		table, width := p.Tables[int(n)+e], p.Width(ends[1])
		t00, t01, t10, t11 := min(never, table[0]), min(never, table[1]), min(never, table[width]), min(never, table[width+1])
		coupling, first, last := ((t01-t00)+(t10-t11))/2, ((t10-t01)+(t11-t00))/2, ((t01-t10)+(t11-t00))/2
		// These four remainders would be equal but for rounding.
		less := func(x, y float64) float64 { return numeric.AddDown(x, -y) }
		equal, unequal := max(0, -coupling), max(0, coupling)
		s.constant.Add(min(less(t00, equal), less(less(t01, unequal), last),
			less(less(t10, unequal), first), less(less(less(t11, equal), first), last)))
		s.couplings[e] = coupling
		addField(ends[0], first)
		addField(ends[1], last)
	}
	for v := range n {
		s.fields[v] = fields[v].Lower()
		s.constant.Add(min(0, s.fields[v]))
	}
	return s
}

// withApex returns the graph and its couplings, where each field is an edge to one
// more vertex. It leaves out the fields that are at most that part of their size.
func (s *spins) withApex(ignored float64) ([]graph.Edge, []float64) {
	edges, couplings, apex := slices.Clip(s.edges), slices.Clip(s.couplings), int32(len(s.fields))
	for v, field := range s.fields {
		if math.Abs(field) > ignored*s.sizes[v] {
			edges, couplings = append(edges, graph.Edge{int32(v), apex}), append(couplings, field)
		}
	}
	if slices.Contains(couplings, 0) {
		edges, couplings = slices.Clone(edges), slices.Clone(couplings)
		kept := 0
		for e, coupling := range couplings {
			if coupling != 0 {
				edges[kept], couplings[kept] = edges[e], coupling
				kept++
			}
		}
		edges, couplings = edges[:kept], couplings[:kept]
	}
	return edges, couplings
}
