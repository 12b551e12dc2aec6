package matching

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/graph"
)

const impossible = math.MaxInt64

// leastWeight tries every perfect matching, by dynamic programming over subsets.
func leastWeight(g *graph.Graph, weights []int64) int64 {
	least := slices.Repeat([]int64{impossible}, 1<<g.Vertices())
	least[0] = 0
	for set := 1; set < len(least); set++ {
		v := bits.TrailingZeros(uint(set))
		for _, arc := range g.Around(int32(v)) {
			if rest := set &^ (1<<v | 1<<arc.Head); set>>arc.Head&1 == 1 && least[rest] != impossible {
				least[set] = min(least[set], least[rest]+weights[arc.Half.Edge()])
			}
		}
	}
	return least[len(least)-1]
}

// draw returns a graph whose edges span at most reach, and a source of weights.
func draw(random *rand.Rand, n, edges, reach int32) (*graph.Graph, []int64, func() int64) {
	spread := []int64{1, 2, 5, 1000, 1 << 50}[random.IntN(5)]
	weight := func() int64 { return random.Int64N(2*spread+1) - spread }
	var list []graph.Edge
	var weights []int64
	for i := range edges {
		u := random.Int32N(n)
		e := graph.Edge{u, (u + 1 + random.Int32N(reach)) % n}
		if n > 20 && 2*i+1 < n { // a large graph gets a perfect matching
			e = graph.Edge{2 * i, 2*i + 1}
		}
		if e[0] != e[1] {
			list, weights = append(list, e), append(weights, weight())
		}
	}
	return graph.New(n, list), weights, weight
}

// solveAndVerify returns the weight of the matching.
func solveAndVerify(t *testing.T, seed uint64, m *Matcher) (total int64) {
	t.Helper()
	matched, err := m.Solve(t.Context())
	if errors.Is(err, ErrImperfect) {
		return impossible
	}
	if err == nil {
		err = Verify(m.graph, m.weights, matched, m.Duals())
	}
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	for _, h := range matched {
		total += m.weights[h.Edge()] * int64(h&1)
	}
	return total
}

func TestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(4000) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 2*random.Int32N(7) + random.Int32N(8)/7
		g, weights, weight := draw(random, n, n*random.Int32N(6), n)
		m := New(g, weights)
		for range 4 {
			if got, want := solveAndVerify(t, seed, m), leastWeight(g, weights); got != want {
				t.Fatalf("seed %d: weight %d, but brute force gives %d", seed, got, want)
			}
			for range min(len(weights), 1+random.IntN(4)) {
				m.SetWeight(random.Int32N(int32(len(weights))), weight())
			}
		}
	}
}

func TestLargeGraphsVerifyColdAndWarm(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		n := 2 * (20 + random.Int32N(400))
		g, weights, weight := draw(random, n, n*(2+random.Int32N(4)), []int32{3, 6, 20, n}[seed%4])
		m := New(g, weights)
		for range 6 {
			warm := solveAndVerify(t, seed, m)
			if cold := solveAndVerify(t, seed, New(g, weights)); warm != cold || cold == impossible {
				t.Fatalf("seed %d: weight %d when warm, and %d when cold", seed, warm, cold)
			}
			for range 1 << random.IntN(10) {
				m.SetWeight(random.Int32N(int32(len(weights))), weight())
			}
		}
	}
}

func TestVerifyRejectsWrongEvidence(t *testing.T) {
	// Two triangles and a dear edge between them, which only odd sets can justify.
	g := graph.New(6, []graph.Edge{{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}})
	weights := []int64{1, 1, 1, 1, 1, 1, 10, 12}
	for name, spoil := range map[string]func(matched []graph.Half, d Duals){
		"a dearer matching": func(matched []graph.Half, _ Duals) { copy(matched, []graph.Half{5, 14, 4, 11, 15, 10}) },
		"an exposed vertex": func(matched []graph.Half, _ Duals) { matched[2] = graph.NoHalf },
		"a high dual":       func(_ []graph.Half, d Duals) { d.Values[0]++ },
		"a low dual":        func(_ []graph.Half, d Duals) { d.Values[0]-- },
		"a negative set":    func(_ []graph.Half, d Duals) { d.Values[6] = -1 },
		"a set in itself":   func(_ []graph.Half, d Duals) { d.Parents[6] = 6 },
	} {
		m := New(g, weights)
		if got := solveAndVerify(t, 0, m); got != 12 {
			t.Fatalf("weight %d, want 12", got)
		}
		d := m.Duals()
		if spoil(m.matched, d); Verify(g, weights, m.matched, d) == nil {
			t.Errorf("%s passed", name)
		}
	}
	// A dual on an even set would make the dearer matching of a square look best.
	square := graph.New(4, []graph.Edge{{0, 1}, {2, 3}, {1, 2}, {3, 0}})
	even := Duals{Values: []int64{2, 2, 0, 0, 2}, Parents: []int32{4, 4, none, none, none}}
	if Verify(square, []int64{0, 0, 1, 1}, []graph.Half{7, 4, 5, 6}, even) == nil {
		t.Error("an even set passed")
	}
}

func TestOverflowAndCancellationAreErrors(t *testing.T) {
	// On a path whose only matching is dear, the duals grow with each step.
	var edges []graph.Edge
	var weights []int64
	for v := range int32(199) {
		edges, weights = append(edges, graph.Edge{v, v + 1}), append(weights, MaxWeight*int64(1-v%2))
	}
	m := New(graph.New(200, edges), weights)
	if _, err := m.Solve(t.Context()); !errors.Is(err, ErrOverflow) {
		t.Errorf("got %v, want an overflow", err)
	}
	for e, weight := range weights {
		m.SetWeight(int32(e), weight/MaxWeight)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	if got := solveAndVerify(t, 0, m); got != 100 {
		t.Errorf("weight %d after the errors, want 100", got)
	}
}
