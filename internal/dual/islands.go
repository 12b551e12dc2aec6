package dual

import (
	"math"
	"slices"

	graphs "github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// Islands solves each connected part of the marked variables, and returns the bound that
// this gives. It changes the labelling to their solutions.
//
// An island takes back the messages of the regions that lie in it, and its border is free.
// If they hold all the slack, and the labelling is still best in each, the bound is its cost.
func (s *State) Islands(labels []int32, marked []bool, solve problem.Solver) float64 {
	p, reduced := s.problem, s.ReducedCosts()
	island, members := graphs.Components(marked, p.Neighbours)
	inside, regions := make([]bool, len(s.regions)), make([][]int32, len(members))
	var total numeric.Sum
	total.Add(p.Floor)
	for id := range int32(len(s.regions)) {
		scope := s.scope(id)
		in := island[scope[0]]
		if inside[id] = in >= 0 && !slices.ContainsFunc(scope, func(v int32) bool { return island[v] != in }); inside[id] {
			regions[in] = append(regions[in], id)
		} else {
			total.Add(s.low[id])
		}
	}
	slacks := make([]float64, len(members))
	s.Slacks(labels, 0, func(scope []int32, slack float64) {
		if in := island[scope[0]]; in >= 0 {
			slacks[in] += slack
		}
	})
	for in, variables := range members {
		var floor numeric.Sum
		for _, id := range regions[in] {
			floor.Add(s.low[id])
		}
		// A reduced cost also counts factors across the border, but no other island's.
		slack := slacks[in]*(1+0x1p-20) + 0x1p-40*math.Abs(floor.Value())
		kept := make([][]int32, len(variables))
		for i, v := range variables {
			for label, cost := range reduced[v] {
				if cost <= slack && !math.IsInf(cost, 1) || int32(label) == labels[v] {
					kept[i] = append(kept[i], int32(label))
				}
			}
		}
		factors := slices.DeleteFunc(regions[in], s.isCycle)
		part := p.Part(variables, kept, factors, func(dst []float64, f int32) { s.leftByOutside(dst, f, inside) })
		total.Add(part.Settle(labels, floor.Lower(), slack, solve))
		s.work += 2000*int64(len(factors)) + 10*int64(part.Problem.Entries())
	}
	s.work += 2 * callWork * int64(len(s.regions))
	return problem.Certain(&total)
}

// leftByOutside writes the costs of factor f less its messages to the regions that are not
// inside, rounded down.
func (s *State) leftByOutside(dst []float64, f int32, inside []bool) {
	copy(dst, s.problem.Tables[f])
	links := s.parentLinks(&s.regions[f])
	for i := range links {
		if message := s.message(&links[i]); !inside[links[i].parent] {
			// The margin pays for the parent's rounding, as in the factor's own belief.
			addDown(dst, message, -1, 2*s.margin)
		}
	}
}

// addDown adds ±costs, less that part of their size, and keeps any +Inf.
func addDown(dst, costs []float64, sign, margin float64) {
	for i, cost := range costs[:len(dst)] {
		if math.IsInf(cost, 1) || math.IsInf(dst[i], 1) {
			dst[i] = math.Inf(1)
		} else {
			dst[i] = numeric.AddDown(dst[i], numeric.Shave(sign*cost, margin))
		}
	}
}

// Belief writes the belief of a factor, rounded down at every step. With no clusters, those
// of a labelling add up to at most its cost less the problem's floor.
func (s *State) Belief(dst []float64, f int32) {
	r, spread := &s.regions[f], s.scratch(0).belief[:len(dst)]
	copy(dst, s.problem.Tables[f])
	for message := range slices.Chunk(s.messages(r), len(dst)) {
		addDown(dst, message, -1, 0)
	}
	for _, i := range s.childLinks(r) {
		at, width, whole := s.rowMap(&s.links[i], r)
		clear(spread)
		kernel.Spread(spread, spread, s.message(&s.links[i]), at, width, whole)
		addDown(dst, spread, +1, 0)
	}
	s.work += 12 * int64(r.size) * int64(1+r.parents+r.children)
}
