package bpsp

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/cycle"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/ising"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
)

// planar is a subproblem at work. Its edge i is Edges[i] of the problem.
type planar struct {
	Subproblem
	ends   []graph.Edge // as indices into Partitions
	solver *ising.Solver
	at     int // in the multipliers

	// The multipliers, rounded to whole units, are what both it and the trees use.
	weights []int64
	unit    float64

	cut   []bool
	least float64
	err   error
}

// term is an edge of a planar subproblem.
type term struct {
	*planar
	edge int32
}

// Add adds a subproblem, whose multipliers start at 0. It does not, and returns
// false, if the subproblem has no edge or is part of one that is there.
func (d *Decomposition) Add(sub Subproblem) bool {
	s := &planar{Subproblem: sub, at: len(d.Multipliers), weights: make([]int64, len(sub.Edges))}
	local := make([]int32, d.problem.Variables())
	for i, partition := range sub.Partitions {
		local[partition.Variable] = int32(i)
	}
	for _, e := range sub.Edges {
		s.ends = append(s.ends, graph.Edge{local[d.graph.Edges[e][0]], local[d.graph.Edges[e][1]]})
	}
	if len(sub.Edges) == 0 || slices.ContainsFunc(d.terms[sub.Edges[0]], func(t term) bool { return t.includes(s) }) {
		return false
	}
	for i, e := range sub.Edges {
		if len(d.terms[e]) == 0 {
			d.tables[e] = slices.Clone(d.tables[e])
		}
		d.terms[e] = append(d.terms[e], term{s, int32(i)})
	}
	s.solver = ising.New(graph.New(int32(len(sub.Partitions)), s.ends))
	d.planars = append(d.planars, s)
	d.Multipliers = append(d.Multipliers, make([]float64, len(sub.Edges))...)
	d.Subgradient = append(d.Subgradient, make([]float64, len(sub.Edges))...)
	return true
}

// includes reports whether s has every edge of other, with the same partitions.
func (s *planar) includes(other *planar) bool {
	for i, e := range other.Edges {
		at, found := slices.BinarySearch(s.Edges, e)
		if !found {
			return false
		}
		for end := range 2 {
			if s.Partitions[s.ends[at][end]] != other.Partitions[other.ends[i][end]] {
				return false
			}
		}
	}
	return true
}

// work estimates that of a solve, in table entries.
func (s *planar) work() int64 { return 1000 * int64(len(s.Edges)) }

// weightBits leaves the matching's duals room for paths of millions of edges.
const weightBits = 36

func (s *planar) round(multipliers []float64) {
	multipliers = multipliers[s.at:][:len(s.weights)]
	largest := 0x1p-980 // so that the unit has an inverse
	for _, multiplier := range multipliers {
		if size := math.Abs(multiplier); size > largest {
			largest = size
		}
	}
	_, exponent := math.Frexp(largest)
	s.unit = math.Ldexp(1, exponent-weightBits)
	perUnit := 1 / s.unit
	for i, multiplier := range multipliers {
		s.weights[i] = int64(multiplier * perUnit)
	}
}

func (s *planar) solve(ctx context.Context) {
	if s.cut, s.err = s.solver.Solve(ctx, s.weights); s.err != nil {
		return
	}
	var sum numeric.Sum
	for i, cut := range s.cut {
		if cut {
			sum.Add(float64(s.weights[i]) * s.unit)
		}
	}
	s.least = sum.Lower()
}

func (t term) partitions() (first, last *cycle.Partition) {
	return &t.Partitions[t.ends[t.edge][0]], &t.Partitions[t.ends[t.edge][1]]
}

// adjustTable takes each planar multiplier off the entries that cut the edge
// (equation 8), and returns the sum of their magnitudes.
func (d *Decomposition) adjustTable(g *grove, edge int32) (total float64) {
	p := d.problem
	source := p.Tables[p.Variables()+edge]
	for _, t := range d.terms[edge] {
		first, last := t.partitions()
		weight, width := float64(t.weights[t.edge])*t.unit, p.Width(last.Variable)
		// One row serves the first variable's larger side, and one its smaller.
		starts, larger, smaller := g.starts[:p.Labels[first.Variable]], g.rows[:width], g.rows[width:][:width]
		clear(starts)
		for _, label := range first.Side() {
			starts[label] = int32(width)
		}
		clear(larger)
		kernel.Fill(smaller, -weight)
		for _, label := range last.Side() {
			larger[label], smaller[label] = -weight, 0
		}
		kernel.Spread(d.tables[edge], source, g.rows, starts, width, true)
		source, total = d.tables[edge], total+math.Abs(weight)
	}
	return total
}

// compareCuts sets the subproblem's subgradient: whether it cuts each edge, less
// whether the edge's tree does.
func (d *Decomposition) compareCuts(s *planar) {
	for i, e := range s.Edges {
		first, last := term{s, int32(i)}.partitions()
		a, b := d.labelsOf(e)
		difference := 0.0
		if s.cut[i] {
			difference++
		}
		if first.Has(a) != last.Has(b) {
			difference--
		}
		d.Subgradient[s.at+i] = difference
	}
}
