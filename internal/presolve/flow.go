package presolve

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/flow"
	"github.com/taut-mrf/taut/internal/problem"
)

// capacities returns a function that turns costs to integers, rounded towards 0, and their unit.
func capacities(s *problem.Spins) (whole func(cost float64) int64, unit float64) {
	largest := 0.0
	for _, cost := range slices.Concat(s.Couplings, s.Fields) {
		largest = max(largest, math.Abs(cost))
	}
	_, exponent := math.Frexp(largest)
	unit = math.Ldexp(1, max(-1000, exponent-52))
	return func(cost float64) int64 { return int64(cost / unit) }, unit
}

// MinimumCut solves p if it has only binary pairs, and they are submodular once some variables'
// labels are swapped. It returns the labelling and a bound, or nil.
func MinimumCut(ctx context.Context, p *problem.Problem) (labels []int32, bound float64) {
	labels = swaps(p)
	if labels == nil {
		return nil, 0
	}
	s := p.Spins(p.Never())
	whole, unit := capacities(s)
	var n flow.Network[int64]
	n.Reset(len(labels))
	weight := func(e int) int64 {
		return max(0, whole(s.Couplings[e])*int64(1-2*(labels[s.Edges[e][0]]^labels[s.Edges[e][1]])))
	}
	supply := func(v int) int64 { return whole(s.Fields[v]) * int64(1-2*labels[v]) }
	for e, ends := range s.Edges {
		n.Join(ends[0], ends[1], weight(e), weight(e))
	}
	for v := range n.Supply {
		n.Supply[v] = supply(v)
	}
	if !n.Maximise(ctx) {
		return nil, 0
	}
	for e, ends := range s.Edges {
		if n.FromSource(ends[0]) != n.FromSource(ends[1]) {
			s.Constant.Add(float64(weight(e)) * unit)
		}
	}
	for v := range labels {
		if n.FromSource(int32(v)) != (supply(v) > 0) {
			s.Constant.Add(math.Abs(float64(supply(v))) * unit)
		}
		if !n.FromSource(int32(v)) {
			labels[v] ^= 1
		}
	}
	return labels, problem.Certain(&s.Constant)
}

// swaps returns a labelling that every coupling prefers, or nil.
func swaps(p *problem.Problem) []int32 {
	if !p.HasSpins() {
		return nil
	}
	sides := graph.NewSides(p.Variables())
	for f := p.Variables(); f < p.Factors(); f++ {
		scope, table := p.Scope(f), p.Tables[f]
		next := table[p.Width(scope[1]):]
		equal, unequal := table[0]+next[1], table[1]+next[0]
		if equal < unequal*(1-problem.RoundedField) && !sides.Join(scope[0], scope[1], 0) ||
			unequal < equal*(1-problem.RoundedField) && !sides.Join(scope[0], scope[1], 1) {
			return nil
		}
	}
	labels := make([]int32, p.Variables())
	for v := range labels {
		_, labels[v] = sides.Root(int32(v))
	}
	return labels
}

// fixByRoof sends flow through a graph with a vertex for each label. The labels that the source
// still reaches, with more room than rounding can account for, are in every best labelling.
func (d *domains) fixByRoof(ctx context.Context) {
	s := d.Spins(d.Never())
	whole, unit := capacities(s)
	n, total := &flow.Network[int64]{}, 0.0
	n.Reset(2 * len(s.Fields))
	for e, ends := range s.Edges {
		differ, weight := int32(math.Float64bits(s.Couplings[e])>>63), whole(math.Abs(s.Couplings[e]))
		n.Join(2*ends[0], 2*ends[1]+differ, weight, weight)
		n.Join(2*ends[0]+1, 2*ends[1]+1-differ, weight, weight)
		total += math.Abs(s.Couplings[e])
	}
	for v, field := range s.Fields {
		n.Supply[2*v], n.Supply[2*v+1], total = whole(field), -whole(field), total+s.Sizes[v]
	}
	if d.work += 200 * int64(d.Factors()); !n.Maximise(ctx) {
		return
	}
	noise := int64(min(0x1p60, 0x1p-44*(total+math.Abs(s.Constant.Value()))/unit)) + 4*int64(d.Factors())
	for vertex, isFirm := range n.Firm(noise) {
		if v, label := int32(vertex/2), int32(vertex%2); isFirm && n.FromSource(int32(vertex)) {
			d.kept[v], d.witness[v], d.dropped = d.kept[v][label:][:1], label, d.dropped+1
			d.replacements = append(d.replacements, problem.Replacement{Variable: v, Label: 1 - label, By: label})
		}
	}
}
