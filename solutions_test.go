package taut_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// inOrder returns all allowed labellings, the best first.
func inOrder(model *mrf.Model) (all [][]int) {
	for labels := range testmodel.Labellings(testmodel.Counts(model)) {
		if !math.IsInf(model.Energy(labels), 1) {
			all = append(all, slices.Clone(labels))
		}
	}
	slices.SortFunc(all, func(a, b []int) int { return int(max(-1, min(1, math.Ldexp(testmodel.Difference(model, a, b), 1000)))) })
	return all
}

func TestListsMatchEnumeration(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1200) {
		random, sample := rand.New(rand.NewPCG(seed, 0)), testmodel.Draw(seed)
		if seed%60 == 0 {
			sample = testmodel.Glass(random, 12, 2, testgraph.Torus(3, 4))
		}
		all := inOrder(sample.Model)
		options, want := taut.Options{Seed: seed, Solutions: 1 + random.IntN(40)}, len(all)
		if seed%2 == 1 && len(all) > 1 {
			// The limit lies midway between two energies that rounding cannot confuse.
			want = 1 + random.IntN(min(100, len(all)-1))
			above := func(i int) float64 { return testmodel.Difference(sample.Model, all[i], all[0]) }
			if above(want)-above(want-1) < 1e-9*(sample.Unit+excess(sample, all[want])) || above(want) == above(want-1) {
				continue
			}
			options.Within = new((above(want-1) + above(want)) / 2)
			options.Solutions *= int(seed / 2 % 2)
		}
		if options.Solutions > 0 {
			want = min(want, options.Solutions)
		}
		result := solve(t.Context(), t, sample.Model, options)
		if result.StoppedBy != taut.Proof || len(result.Solutions) != want {
			t.Fatalf("seed %d: %d solutions, want %d; stopped by %s", seed, len(result.Solutions), want, result.StoppedBy)
		}
		seen := map[string]bool{}
		for i, s := range result.Solutions {
			tolerance := 1e-12 * sample.Unit
			if sample.Unit > 0 {
				tolerance = max(tolerance, 1e-13*excess(sample, all[i]))
			}
			if key := fmt.Sprint(s.Labels); seen[key] || s.Energy != sample.Energy(s.Labels) || math.Abs(testmodel.Difference(sample.Model, s.Labels, all[i])) > tolerance {
				t.Fatalf("seed %d: solution %d is %v, want one like %v", seed, i, s.Labels, all[i])
			} else {
				seen[key] = true
			}
		}
	}
}

func TestListOptionsAreChecked(t *testing.T) {
	for _, options := range []taut.Options{
		{Solutions: -1}, {Solutions: taut.MaxSolutions + 1}, {Within: new(-1.0)}, {Within: new(math.NaN())},
		{Solutions: 2, Method: "trws"}, {Within: new(0.0), Gap: 0.1},
	} {
		if options.Check() == nil {
			t.Errorf("%+v passed", options)
		}
	}
}

func TestAListThatPassesTheMemoryLimitIsCutShort(t *testing.T) {
	model := testmodel.Zeros(200, 2, nil)
	r := solve(t.Context(), t, model, taut.Options{Within: new(0.0), MemoryLimit: taut.Memory(model) + 1<<22})
	if r.Status != taut.Optimal || r.StoppedBy != taut.ListFull || len(r.Solutions) < 10 {
		t.Errorf("%s, stopped by %s, with %d solutions", r.Status, r.StoppedBy, len(r.Solutions))
	}
}
