package taut_test

import (
	"math"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// overParts returns the best labelling of a split, and the number of parts.
func overParts(t *testing.T, model *mrf.Model, seed uint64, iterations int) (best taut.Result, parts int) {
	t.Helper()
	d, err := taut.Split(t.Context(), model, taut.Options{Seed: seed, Schedule: taut.Schedule{Iterations: iterations}}, 1+int(seed%7))
	if err != nil {
		t.Fatal(err)
	}
	best = d.Root
	for i := range d.Parts {
		r := solve(t.Context(), t, model, taut.Options{Part: d.Part(i), Start: d.Root.Labels})
		if r.StoppedBy != taut.Proof {
			t.Fatalf("seed %d: part %d has no proof", seed, i)
		}
		if best.Labels == nil || r.Labels != nil && testmodel.Difference(model, r.Labels, best.Labels) < 0 {
			best = r
		}
	}
	return taut.Snapshot{Labels: best.Labels, Energy: best.Energy, Bound: math.Inf(-1)}.Result(taut.Proof), len(d.Parts)
}

func TestPartsAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	divided := 0
	for seed := range uint64(2000) {
		sample := testmodel.Draw(seed)
		best, parts := overParts(t, sample.Model, seed, 1+int(seed%5))
		if err := checkAgainstOptimum(sample, testmodel.Optimum(sample.Model), best); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		divided += min(1, parts-1)
	}
	if divided < 300 {
		t.Errorf("only %d models were divided", divided)
	}
}

// These roots run long enough to presolve.
func TestPartsAgreeWithTheWhole(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		model := testmodel.Middling(seed)
		best, _ := overParts(t, model, seed, 20+int(seed))
		if whole := solve(t.Context(), t, model, taut.Options{}); best.Energy != whole.Energy {
			t.Fatalf("seed %d: the parts give %v, and the whole %v", seed, best.Energy, whole.Energy)
		}
	}
}
