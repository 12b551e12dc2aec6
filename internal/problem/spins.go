package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
)

// Spins is a problem of binary pairs in Ising form. A labelling costs at least
// Constant, plus the magnitude of each coupling and field that it goes against.
// A positive coupling prefers equal labels, and a positive field label 0.
type Spins struct {
	Constant  numeric.Sum
	Edges     []graph.Edge
	Couplings []float64
	Fields    []float64
	Sizes     []float64 // by variable: the sum of the magnitudes that make up its field
}

// HasSpins reports whether the problem has only binary pairs.
func (p *Problem) HasSpins() bool {
	return !slices.ContainsFunc(p.Labels, func(labels int32) bool { return labels != 2 }) && p.Arity() <= 2 && !math.IsInf(p.Floor, 1)
}

// Spins returns such a problem in Ising form, with its costs capped at never.
func (p *Problem) Spins(never float64) *Spins {
	n := p.Variables()
	s := &Spins{Edges: p.Edges(), Fields: make([]float64, n), Sizes: make([]float64, n)}
	s.Couplings = make([]float64, len(s.Edges))
	s.Constant.Add(p.Floor)
	fields := make([]numeric.Sum, n)
	addField := func(v int32, field float64) {
		fields[v].Add(field)
		s.Sizes[v] += math.Abs(field)
	}
	for v := range n {
		off, on := min(never, p.Tables[v][0]), min(never, p.Tables[v][1])
		s.Constant.Add(off)
		addField(v, numeric.AddDown(on, -off))
	}
	for e, ends := range s.Edges {
		table, width := p.Tables[int(n)+e], p.Width(ends[1])
		t00, t01, t10, t11 := min(never, table[0]), min(never, table[1]), min(never, table[width]), min(never, table[width+1])
		coupling, first, last := ((t01-t00)+(t10-t11))/2, ((t10-t01)+(t11-t00))/2, ((t01-t10)+(t11-t00))/2
		if math.Abs(coupling) < 0x1p-51*(t00+t01+t10+t11) && coupling != math.Trunc(2*coupling)/2 { // only rounding
			coupling = 0
		}
		// These four remainders would be equal but for rounding.
		less := func(x, y float64) float64 { return numeric.AddDown(x, -y) }
		equal, unequal := max(0, -coupling), max(0, coupling)
		s.Constant.Add(min(less(t00, equal), less(less(t01, unequal), last),
			less(less(t10, unequal), first), less(less(less(t11, equal), first), last)))
		s.Couplings[e] = coupling
		addField(ends[0], first)
		addField(ends[1], last)
	}
	for v := range n {
		s.Fields[v] = fields[v].Lower()
		s.Constant.Add(min(0, s.Fields[v]))
	}
	return s
}
