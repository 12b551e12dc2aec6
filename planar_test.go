package taut_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// planarIsing draws a model whose last vertex stands for the fields. Couplings are
// written as Ising tables, or as in a QUBO, where the fields only cancel in the sum.
func planarIsing(t *testing.T, random *rand.Rand, n int32, edges []graph.Edge) testmodel.Sample {
	t.Helper()
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	unit, never, asQUBO, whole := pick(1, 1, 1e-9, 1e100), pick(1, 1, 1, 1e9, 1e30, math.Inf(1)), random.IntN(3) == 0, random.IntN(2) == 0
	b := mrf.NewBuilder()
	for range n - 1 {
		b.AddVariable(2)
	}
	hasField := make([]bool, n)
	for _, e := range edges {
		hasField[min(e[0], e[1])] = hasField[min(e[0], e[1])] || max(e[0], e[1]) == n-1
	}
	for _, e := range edges {
		u, v, w := int(min(e[0], e[1])), int(max(e[0], e[1])), random.NormFloat64()
		if whole {
			w = math.Round(w)
		}
		switch w *= unit; {
		case hasField[u] && hasField[v]: // an implication
			b.Add([]float64{0, never * unit, w, 0}, u, v)
		case v == int(n)-1:
			b.Add([]float64{0, w}, u)
		case asQUBO:
			b.Add([]float64{0, 0, 0, -2 * w}, v, u)
			b.Add([]float64{0, w}, u)
			b.Add([]float64{0, w}, v)
		case random.IntN(10) == 0:
			b.Add([]float64{0, never * unit, never * unit, 0}, u, v)
		default:
			b.Add([]float64{0, w, w, 0}, u, v)
		}
	}
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return testmodel.Sample{Model: model, Unit: unit}
}

func TestAutoSolvesPlanarIsingModelsOutright(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 2 + random.Int32N(10)
		if seed%10 == 0 {
			n = 1000
		}
		sample := planarIsing(t, random, n, testgraph.Planar(random, n, 0.4+0.7*random.Float64()))
		if n < 1000 {
			solveAndCheck(t, sample, testmodel.Optimum(sample.Model), taut.Options{Method: "auto", Seed: seed})
		} else if r := solve(t.Context(), t, sample.Model, taut.Options{Schedule: taut.Schedule{Iterations: 1}}); r.Status != taut.Optimal || r.Iterations > 0 {
			t.Errorf("seed %d: %s after %d sweeps, with gap %v", seed, r.Status, r.Iterations, r.Gap())
		}
	}
}

// Two frustrated faces far apart take duals that only fit with fewer bits.
func TestALongDomainWallIsProved(t *testing.T) {
	const side = 260
	b := mrf.NewBuilder()
	for range side * side {
		b.AddVariable(2)
	}
	equal, unequal := b.AddTable([]float64{0, 0.99, 0.99, 0}, 2, 2), b.AddTable([]float64{0.99, 0, 0, 0.99}, 2, 2)
	walls := 0
	for _, e := range testgraph.Grid(side, side) {
		if column := e[0] % side; e[0]/side == side/2 && e[1] == e[0]+side && column > 70 && column < side-70 {
			b.AddFactor(unequal, int(e[0]), int(e[1]))
			walls++
		} else {
			b.AddFactor(equal, int(e[0]), int(e[1]))
		}
	}
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	if r := solve(t.Context(), t, model, taut.Options{Schedule: taut.Schedule{Iterations: 1}}); r.Status != taut.Optimal || math.Abs(r.Energy-0.99*float64(walls)) > 1e-9 {
		t.Errorf("%s at %v, want %v", r.Status, r.Energy, 0.99*float64(walls))
	}
}
