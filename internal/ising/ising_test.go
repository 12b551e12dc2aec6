package ising

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/testgraph"
)

func cutWeight(g *graph.Graph, weights []int64, side func(v int32) bool) (total int64) {
	for e, ends := range g.Edges {
		if side(ends[0]) != side(ends[1]) {
			total += weights[e]
		}
	}
	return total
}

// ground solves, checks that the cut is that of the sides, and returns its weight.
func ground(t *testing.T, seed uint64, s *Solver, weights []int64) int64 {
	t.Helper()
	cut, err := s.Solve(t.Context(), weights)
	if err == nil {
		err = s.Verify()
	}
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	sides := s.Sides()
	for e, ends := range s.graph.Edges {
		if cut[e] != (sides[ends[0]] != sides[ends[1]]) {
			t.Fatalf("seed %d: the edges %v are no cut", seed, cut)
		}
	}
	return cutWeight(s.graph, weights, func(v int32) bool { return sides[v] })
}

// Sparse graphs have bridges, cut vertices, large faces and several components.
func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, spread := 1+random.Int32N(11), []int64{1, 3, 1 << 40}[seed%3]
		g := graph.New(n, testgraph.Planar(random, n, 0.25+random.Float64()))
		s, weights := New(g), make([]int64, len(g.Edges))
		for _, changes := range []int{3 * len(weights), 1, 1, 3} {
			for range min(changes, 3*len(weights)) {
				weights[random.IntN(len(weights))] = random.Int64N(2*spread+1) - spread
			}
			want := int64(math.MaxInt64)
			for state := range 1 << (n - 1) {
				want = min(want, cutWeight(g, weights, func(v int32) bool { return state>>v&1 == 1 }))
			}
			if got := ground(t, seed, s, weights); got != want {
				t.Fatalf("seed %d: weight %d, but brute force gives %d", seed, got, want)
			}
		}
	}
}

// Flipping a vertex and the signs of its edges changes the problem but not its optimum.
func TestGaugeChangesKeepTheOptimum(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		g, spread := graph.New(900, testgraph.Grid(30, 30)), []int64{1, 1 << 30}[seed/2%2]
		if seed%2 == 1 {
			g = graph.New(900, testgraph.Planar(random, 900, 0.4+random.Float64()/2))
		}
		s, weights := New(g), make([]int64, len(g.Edges))
		for e := range weights {
			weights[e] = random.Int64N(2*spread+1) - spread
		}
		want := ground(t, seed, s, weights)
		for range 5 {
			for _, arc := range g.Around(random.Int32N(900)) {
				want, weights[arc.Half.Edge()] = want-weights[arc.Half.Edge()], -weights[arc.Half.Edge()]
			}
			if got := ground(t, seed, s, weights); got != want {
				t.Fatalf("seed %d: weight %d, want %d", seed, got, want)
			}
		}
	}
}

func TestRefusesAGraphThatIsNotPlanar(t *testing.T) {
	if New(graph.New(25, append(testgraph.Grid(5, 5), graph.Edge{0, 12}))) != nil {
		t.Error("there is a solver")
	}
}
