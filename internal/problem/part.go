package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
)

// Solver minimises a small problem. It returns the best labelling, and a lower bound on the
// costs that is short of its only by rounding; or nil and 0.
type Solver func(p *Problem) (labels []int32, bound float64)

// Part is a problem over some of another's variables. It stands for no model.
type Part struct {
	*Problem
	variables   []int32
	restriction *Restriction
}

// Part returns the problem over some ascending variables and their kept labels. Its tables
// are those that costs writes for the factors, which lie within the variables. They may be
// negative, and add up to at least the constant plus the part's costs.
func (p *Problem) Part(variables []int32, kept [][]int32, factors []int32, costs func(dst []float64, f int32)) (part Part, constant numeric.Sum) {
	labels, scopes := make([]int32, len(variables)), newLists(len(factors), 2*len(factors))
	for i, v := range variables {
		labels[i] = p.Labels[v]
	}
	for _, f := range factors {
		for _, v := range p.Scope(f) {
			i, _ := slices.BinarySearch(variables, v)
			scopes.items = append(scopes.items, int32(i))
		}
		scopes.endList()
	}
	var table []float64
	part.variables = variables
	part.Problem, part.restriction = assemble(outer{
		labels: labels, factors: len(factors),
		scope: func(i int) []int32 { return scopes.at(int32(i)) },
		table: func(i int) source {
			from := p.source(factors[i], nil)
			table = slices.Grow(table[:0], len(p.Tables[factors[i]]))[:len(p.Tables[factors[i]])]
			costs(table, factors[i])
			if least := slices.Min(table); least < 0 {
				constant.Add(least)
				for j, cost := range table {
					if !math.IsInf(cost, 1) {
						table[j] = numeric.AddDown(cost, -least)
					}
				}
			}
			return source{scope: scopes.at(int32(i)), entries: table, width: from.width}
		},
		reuse: func(int) *[]float64 { return nil },
	}, kept, newLists(0, 0))
	return part, constant
}

// Apply writes a labelling of the part into one of the whole.
func (part *Part) Apply(whole, labels []int32) {
	for i, v := range part.variables {
		whole[v] = part.restriction.Kept[i][0]
		if inner := part.restriction.Inner[i]; inner >= 0 {
			whole[v] = part.restriction.Kept[i][labels[inner]]
		}
	}
}
