package problem

import (
	"cmp"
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

// Never returns a cap for [Problem.Spins] that changes no allowed labelling's cost, nor lets a
// forbidden one be the best.
func (p *Problem) Never() float64 {
	largest, total := p.Largest()
	if p.Forbids() {
		largest = 2 * total
	}
	return cmp.Or(largest, 1)
}

// A field that should cancel may leave this part of its terms: through our rounding,
// or through that of a file with few digits. Ignoring it lowers a bound by no more.
const (
	RoundedField = 0x1p-48
	PrintedField = 0x1p-16
)

// HasField reports whether the field of v is above that part of its terms.
func (s *Spins) HasField(v int32, ignored float64) bool {
	return math.Abs(s.Fields[v]) > ignored*s.Sizes[v]
}

// OfCut returns the problem of putting vertices on two sides, where a cut edge costs its
// weight. The still vertex is on side 0, and has no variable. The weights of a cut add up
// to at least the problem's costs plus what it adds to the constant. It stands for no model.
func OfCut(vertices, still int32, edges []graph.Edge, weights []float64, constant *numeric.Sum) *Problem {
	for _, weight := range weights {
		constant.Add(min(0, weight))
	}
	labels := slices.Repeat([]int32{2}, int(vertices))
	kept := allLabels(labels)
	kept[still] = kept[still][:1]
	var table [4]float64
	p, _ := assemble(outer{
		labels: labels, factors: len(edges),
		scope: func(e int) []int32 { return edges[e][:] },
		table: func(e int) source {
			cut, uncut := max(0, weights[e]), max(0, -weights[e])
			table = [4]float64{uncut, cut, cut, uncut}
			return source{scope: edges[e][:], entries: table[:], width: 2}
		},
		reuse: func(int) *[]float64 { return nil },
	}, kept, newLists(0, 0))
	return p
}
