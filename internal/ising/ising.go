// Package ising finds exact ground states of Ising models on planar graphs.
//
// A state puts each vertex on one of two sides, and pays the weight of each edge
// that it cuts, which may be negative. A set of edges is such a cut exactly if
// every face has an even number of them. That is a perfect matching problem
// (Barahona 1982), here with one vertex for each edge of the model.
package ising

import (
	"context"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/matching"
	"github.com/taut-mrf/taut/internal/graph/planarity"
)

// Solver serves one graph, whose weights may change from one solve to the next.
type Solver struct {
	graph   *graph.Graph
	gadget  gadget
	matcher *matching.Matcher
	last    []int64 // the weights of the last solve
	weights []int64 // of the gadget's edges
	matched []graph.Half
	cut     []bool
}

// New returns a solver for a graph that has no parallel edges, or nil if the graph
// is not planar.
func New(g *graph.Graph) *Solver {
	embedding, planar := planarity.Embed(g)
	if !planar {
		return nil
	}
	face, faces := embedding.Faces(g)
	return newSolver(g, face, faces)
}

func newSolver(g *graph.Graph, face []int32, faces int32) *Solver {
	s := &Solver{graph: g, gadget: newGadget(face, faces), last: make([]int64, len(g.Edges)), cut: make([]bool, len(g.Edges))}
	s.weights = make([]int64, len(s.gadget.graph.Edges))
	s.matcher = matching.New(s.gadget.graph, s.weights)
	return s
}

// Matching returns the matching problem for the given weights.
func (s *Solver) Matching(weights []int64) (*graph.Graph, []int64) {
	derived := make([]int64, len(s.weights))
	s.gadget.weigh(weights, func(e int, weight int64) { derived[e] = weight })
	return s.gadget.graph, derived
}

// A warm start gains nothing once more than one weight in this many has changed.
const warmChanges = 64

// Solve returns, by edge, whether a state of least weight cuts it. The slice is
// valid until the next call. The errors are those of matching.Matcher.Solve, but
// for ErrImperfect.
func (s *Solver) Solve(ctx context.Context, weights []int64) ([]bool, error) {
	changes := 0
	for e, weight := range weights {
		if weight != s.last[e] {
			changes++
		}
	}
	if copy(s.last, weights); changes > 1+len(weights)/warmChanges {
		s.matcher.Reset()
		s.gadget.weigh(weights, func(e int, weight int64) { s.weights[e] = weight })
	} else {
		s.gadget.weigh(weights, func(e int, weight int64) { s.matcher.SetWeight(int32(e), weight) })
	}
	var err error
	if s.matched, err = s.matcher.Solve(ctx); err != nil {
		return nil, err
	}
	for e, v := range s.gadget.vertex {
		if v == bridge {
			s.cut[e] = weights[e] < 0
		} else {
			s.cut[e] = s.gadget.cuts(s.matched[v])
		}
	}
	return s.cut, nil
}

// Verify checks the last solution's matching against its duals.
func (s *Solver) Verify() error {
	return matching.Verify(s.gadget.graph, s.weights, s.matched, s.matcher.Duals())
}

// Sides returns the state of the last solution. The first vertex of each component
// is on the side false.
func (s *Solver) Sides() []bool {
	order, through := s.graph.BreadthFirst()
	sides := make([]bool, len(order))
	for _, v := range order {
		if h := through[v]; h != graph.NoHalf {
			sides[v] = sides[s.graph.Tail(h)] != s.cut[h.Edge()]
		}
	}
	return sides
}
