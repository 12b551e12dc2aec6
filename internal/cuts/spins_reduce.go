package cuts

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/proximal"
)

func (s *spins) reduce(chosen []proximal.Literal, costs []float64, slack float64) problem.Part {
	return s.contract(chosen, func(l proximal.Literal) float64 { return costs[l] }, func(l proximal.Literal) bool { return s.dearness(l^1) > slack })
}

func (s *spins) Nearby(labels []int32, mass float32) problem.Part {
	return s.contract(s.chosen(labels), s.program.Cost, func(l proximal.Literal) bool { return s.program.Value(l^1) <= mass })
}

// contract takes the true literals of some edges, of which the firm ones stay true. Those
// join the vertices in groups, and the problem is which groups to flip.
func (s *spins) contract(chosen []proximal.Literal, cost func(proximal.Literal) float64, firm func(proximal.Literal) bool) (reduced problem.Part) {
	var vertices []int32
	place := func(v int32) int32 {
		if s.local[v] == 0 {
			vertices = append(vertices, v)
			s.local[v] = int32(len(vertices))
		}
		return s.local[v] - 1
	}
	apex, ends := place(s.apex), make([]graph.Edge, len(chosen))
	for i, l := range chosen {
		ends[i] = graph.Edge{place(s.graph.Edges[l>>1][0]), place(s.graph.Edges[l>>1][1])}
		reduced.Constant.Add(cost(l))
	}
	sides := graph.NewSides(int32(len(vertices)))
	for i, l := range chosen {
		if firm(l) {
			sides.Join(ends[i][0], ends[i][1], 0)
		}
	}
	var degrees []int32
	group := make([]int32, len(vertices))
	for at, v := range vertices {
		s.local[v] = 0
		if root, _ := sides.Root(int32(at)); int(root) < at {
			group[at] = group[root]
		} else {
			group[at], degrees = int32(len(degrees)), append(degrees, 0)
		}
	}
	edges, weights := ends[:0], []float64(nil)
	for i, l := range chosen {
		if u, v := group[ends[i][0]], group[ends[i][1]]; u != v {
			edges, weights = append(edges, graph.Edge{u, v}), append(weights, numeric.AddDown(cost(l^1), -cost(l)))
			degrees[u]++
			degrees[v]++
		}
	}
	// Flipping everything changes nothing, so the best connected group may stay still.
	still := slices.Index(degrees, slices.Max(degrees))
	reduced.Problem = problem.OfCut(int32(len(degrees)), int32(still), edges, weights, &reduced.Constant)
	reduced.Apply = func(whole, labels []int32) {
		flips := slices.Insert(slices.Clone(labels), still, 0)
		for at := 1; at < len(vertices); at++ {
			whole[s.variables[vertices[at]]] ^= flips[group[at]] ^ flips[group[apex]]
		}
	}
	s.work += 150*int64(len(chosen)) + 1500*int64(len(edges)+10)
	return reduced
}
