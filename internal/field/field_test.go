package field

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

func TestKeepLeavesEveryLabellingWithinTheCeiling(t *testing.T) {
	dropped := 0
	for seed := range uint64(1500) {
		model := testmodel.Field(seed, 3, 2, 3).Model
		if seed%2 == 0 {
			model = testmodel.Tabled(model)
		}
		scale, best := problem.NewScale(model), testmodel.Optimum(model)
		s := cmp.Or(Implicit(scale.Model()), Recognise(scale, 100)).Plan().Solver(1)
		if best == nil {
			continue
		}
		for range seed % 4 {
			s.Sweep(t.Context())
		}
		ceiling := scale.Score(best).Excess * (1 + 0.1*float64(seed%3))
		kept := s.Keep(t.Context(), ceiling, math.MaxInt)
		for labels := range testmodel.Labellings(testmodel.Counts(model)) {
			for v, label := range labels {
				if !slices.Contains(kept[v], int32(label)) {
					if dropped++; scale.Score(labels).Excess <= ceiling {
						t.Fatalf("seed %d: %v is within %v, but only %v are kept", seed, labels, ceiling, kept)
					}
					break
				}
			}
		}
	}
	if dropped == 0 {
		t.Error("nothing was dropped")
	}
}

func TestMovesNeverRaiseTheCost(t *testing.T) {
	for seed := range uint64(30) {
		s := Implicit(testmodel.Field(seed, 12, 110, 110).Model).Plan().Solver(3)
		labels, rounded := make([]int32, 110*110), make([]int32, 110*110)
		s.Cheapest(labels)
		s.Sweep(t.Context())
		s.Round(t.Context(), rounded)
		for i, move := range []func(){
			func() { s.Polish(t.Context(), labels) }, func() { s.Swap(t.Context(), labels) },
			func() { s.Expand(t.Context(), labels) }, func() { s.Fuse(t.Context(), labels, slices.Concat(rounded[:900], labels[900:])) },
		} {
			before := s.Cost(labels)
			if move(); s.Cost(labels) > before {
				t.Fatalf("seed %d: move %d raises the cost from %v to %v", seed, i, before, s.Cost(labels))
			}
		}
	}
}

func TestFormsAreRecognisedInPrintedTables(t *testing.T) {
	const labels = 9
	for _, term := range []mrf.Term{mrf.Potts(), mrf.Linear(2.5), mrf.Linear(math.Inf(1)), mrf.Quadratic(7), mrf.Quadratic(math.Inf(1))} {
		for _, flaw := range []float64{0, 0.01} {
			b, table := mrf.NewBuilder(), make([]float64, labels*labels)
			for range 20 {
				b.AddVariable(labels)
			}
			for v := range 19 {
				for i := range table {
					table[i] = math.Round(1e7*(3+math.Sqrt(float64(1+v))*term.Cost(i/labels, i%labels, labels))) / 1e7
				}
				table[5] += flaw
				b.Add(table, v, v+1)
			}
			model, err := b.Build()
			if err != nil {
				t.Fatal(err)
			}
			if m := Recognise(problem.NewScale(model), 1); (m != nil && m.HasForm() && m.power() == term.Power) != (flaw == 0) {
				t.Errorf("%v with the flaw %v is misjudged", term, flaw)
			}
		}
	}
}
