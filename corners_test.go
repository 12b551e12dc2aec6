package taut_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// windmill has cliques with random costs, whose first variable is the same in all if they are joined.
// It also returns the best two energies, by enumeration.
func windmill(t *testing.T, blades, size, labels int, joined bool) (model *mrf.Model, best, second float64) {
	t.Helper()
	whole, random := mrf.NewBuilder(), rand.New(rand.NewPCG(uint64(blades), 0))
	// By the hub's label: the least energy, and the least that a change in one blade adds.
	least, step := make([]numeric.Sum, labels), slices.Repeat([]float64{math.Inf(1)}, labels)
	for blade := range blades {
		own, variables := mrf.NewBuilder(), make([]int, size)
		for v := range size {
			if own.AddVariable(labels); v > 0 || blade == 0 || !joined {
				variables[v] = whole.AddVariable(labels)
			}
			for u := range v {
				costs := make([]float64, labels*labels)
				for i := range costs {
					costs[i] = random.Float64()
				}
				own.Add(costs, u, v)
				whole.Add(costs, variables[u], variables[v])
			}
		}
		alone, energies := build(t, own.Build), make([][]float64, labels)
		for labelling := range testmodel.Labellings(testmodel.Counts(alone)) {
			for hub := range energies {
				if hub == labelling[0] || !joined {
					energies[hub] = append(energies[hub], alone.Energy(labelling))
				}
			}
		}
		for hub, all := range energies {
			slices.Sort(all)
			least[hub].Add(all[0])
			step[hub] = min(step[hub], all[1]-all[0])
		}
	}
	var candidates []float64
	for hub := range labels {
		if hub == 0 || joined {
			candidates = append(candidates, least[hub].Value(), least[hub].Value()+step[hub])
		}
	}
	slices.Sort(candidates)
	return build(t, whole.Build), candidates[0], candidates[1]
}

// With so many real costs, the roundings of elimination add up to more than a proof allows.
func TestLargeNarrowModelsAreProvedAndListed(t *testing.T) {
	t.Parallel()
	for _, shape := range []struct {
		blades, size, labels int
		joined               bool
	}{{8000, 3, 2, false}, {8001, 3, 2, true}, {4002, 4, 3, false}, {4003, 4, 3, true}} {
		model, best, second := windmill(t, shape.blades, shape.size, shape.labels, shape.joined)
		r := solve(t.Context(), t, model, taut.Options{Solutions: 2, Schedule: taut.Schedule{Iterations: 200}})
		if r.StoppedBy != taut.Proof || len(r.Solutions) != 2 || r.Bound > best*(1+1e-15) ||
			math.Abs(r.Energy-best) > 1e-9 || math.Abs(r.Solutions[1].Energy-second) > 1e-9 {
			t.Errorf("%+v: stopped by %s with the bound %v, the energy %v and %d solutions; want %v and %v",
				shape, r.StoppedBy, r.Bound, r.Energy, len(r.Solutions), best, second)
		}
	}
}

func TestLargeForestsAreProvedWithoutAscent(t *testing.T) {
	t.Parallel()
	const variables, labels = 30_000, 4
	random := rand.New(rand.NewPCG(1, 0))
	draw := func(i int) float64 { return float64(numeric.Scramble(uint64(i))) * 0x1p-64 }
	field := mrf.Field{Variables: variables, Labels: labels, Term: mrf.Linear(2), Edges: testmodel.Forest(random, variables)}
	field.Weight = func(edge int) float64 { return draw(-1 - edge) }
	field.Unary = func(costs []float64, v, first int) {
		for i := range costs {
			costs[i] = draw(v*labels + first + i)
		}
	}
	implicit, options := build(t, field.Model), taut.Options{Schedule: taut.Schedule{Iterations: 3}}
	star, best, _ := windmill(t, variables, 2, 3, true)
	a, b, c := solve(t.Context(), t, implicit, options), solve(t.Context(), t, testmodel.Tabled(implicit), options), solve(t.Context(), t, star, options)
	if a.Status != taut.Optimal || b.Status != taut.Optimal || a.Energy != b.Energy {
		t.Errorf("the field is %s at %v, and its tables %s at %v", a.Status, a.Energy, b.Status, b.Energy)
	}
	if c.Status != taut.Optimal || math.Abs(c.Energy-best) > 1e-9 {
		t.Errorf("the star is %s at %v, want %v", c.Status, c.Energy, best)
	}
}

func TestTiesAreListedOnAWideModel(t *testing.T) {
	model := testmodel.Zeros(200*200, 3, testgraph.Grid(200, 200))
	r := solve(t.Context(), t, model, taut.Options{Solutions: 30})
	distinct := slices.CompactFunc(slices.SortedFunc(slices.Values(r.Solutions), func(a, b taut.Solution) int {
		return slices.Compare(a.Labels, b.Labels)
	}), func(a, b taut.Solution) bool { return slices.Equal(a.Labels, b.Labels) })
	if r.StoppedBy != taut.Proof || len(distinct) != 30 {
		t.Errorf("stopped by %s with %d distinct solutions", r.StoppedBy, len(distinct))
	}
}

func TestSolveDoesNotWaitForAPassThatCannotStop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var (
		blocks  atomic.Bool
		reports int
	)
	field := mrf.Field{Variables: 200 * 200, Labels: 8, Term: mrf.Linear(2)}
	field.Edges, _ = mrf.Grid([]int{200, 200}, false)
	field.Unary = func(costs []float64, v, first int) {
		if blocks.Load() {
			cancel()
			<-t.Context().Done()
		}
		for i := range costs {
			costs[i] = float64((v + first + i) % 5)
		}
	}
	model := build(t, field.Model)
	start := make([]int, model.Variables())
	want := model.Energy(start)
	r := solve(ctx, t, model, taut.Options{Start: start, Progress: func(taut.Snapshot) {
		reports++
		blocks.Store(true)
	}})
	if r.Status != taut.Feasible || r.StoppedBy != taut.Interrupted || r.Energy != want || !slices.Equal(r.Labels, start) || reports != 1 {
		t.Errorf("%s by %s at %v after %d reports, want the start's %v", r.Status, r.StoppedBy, r.Energy, reports, want)
	}
}
