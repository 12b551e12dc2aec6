package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
)

// Solver looks for the best labelling of a small problem, of which one costs about the ceiling.
// It returns a lower bound on the costs, and that labelling or nil.
type Solver func(p *Problem, ceiling float64) (labels []int32, bound float64)

// Part is a problem that stands for some of another's costs, and for no model. Those add up to
// at least Constant plus its own.
type Part struct {
	Problem  *Problem
	Constant numeric.Sum
	// Apply writes one of its labellings into the labelling of the whole that it was made from.
	Apply func(whole, labels []int32)
}

// Settle solves an island, and returns a bound on its costs. They are known to be at least the
// floor, and slack more than that for any labelling that the part leaves out.
func (part Part) Settle(whole []int32, floor, slack float64, solve Solver) float64 {
	found, lowest := solve(part.Problem, max(0, floor+slack-part.Constant.Value()))
	if part.Constant.Add(lowest); found != nil {
		part.Apply(whole, found)
	}
	return max(floor, min(part.Constant.Lower(), numeric.AddDown(floor, slack)))
}

// Part returns the problem over some ascending variables and their kept labels. Its tables
// are those that costs writes for the factors, which lie within the variables. They may be
// negative.
func (p *Problem) Part(variables []int32, kept [][]int32, factors []int32, costs func(dst []float64, f int32)) (part Part) {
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
	inner, restriction := assemble(outer{
		labels: labels, factors: len(factors),
		scope: func(i int) []int32 { return scopes.at(int32(i)) },
		table: func(i int) source {
			from := p.source(factors[i], nil)
			table = slices.Grow(table[:0], len(p.Tables[factors[i]]))[:len(p.Tables[factors[i]])]
			costs(table, factors[i])
			if least := slices.Min(table); least < 0 {
				part.Constant.Add(least)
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
	part.Problem, part.Apply = inner, func(whole, labels []int32) {
		for i, v := range variables {
			if whole[v] = kept[i][0]; restriction.Inner[i] >= 0 {
				whole[v] = kept[i][labels[restriction.Inner[i]]]
			}
		}
	}
	return part
}

// Patch returns the problem over at most that many variables around the middle one.
func (p *Problem) Patch(size int) *Problem {
	reached := graph.NewQueue(p.Variables())
	for root := p.Variables() / 2; root < p.Variables() && len(reached.Came) < size; root++ {
		for reached.Push(root); reached.Waiting() > 0 && len(reached.Came) < size; {
			p.Neighbours(reached.Next(), reached.Push)
		}
	}
	variables := reached.Came[:min(size, len(reached.Came))]
	slices.Sort(variables)
	labels := make([]int32, len(variables))
	for i, v := range variables {
		labels[i] = p.Labels[v]
	}
	return p.Part(variables, allLabels(labels), p.AppendWithin(nil, variables), p.Copy).Problem
}
