package taut_test

import (
	"math"
	"slices"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

func TestFieldsAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	shapes := [][]int{{2, 2, 2, 2}, {3, 2, 3}, {5, 2, 2}, {9, 3}, {40, 2}, {1, 2, 2}, {4, 1}}
	for seed := range uint64(1200) {
		shape := shapes[seed/3%uint64(len(shapes))]
		sample := testmodel.Field(seed, shape[0], shape[1:]...)
		tabled := testmodel.Sample{Model: testmodel.Tabled(sample.Model), Unit: sample.Unit}
		best := testmodel.Optimum(tabled.Model)
		if best != nil && sample.Energy(best) != tabled.Energy(best) {
			t.Fatalf("seed %d: the field's energy is %v, but its tables' is %v", seed, sample.Energy(best), tabled.Energy(best))
		}
		for _, method := range []string{"auto", "trws", "expansion", taut.Methods()[seed%uint64(len(taut.Methods()))]} {
			solveAndCheck(t, sample, best, taut.Options{Method: method, Seed: seed, Schedule: schedule(seed, sample, method).For(method)})
		}
	}
}

// Each way of solving a model bounds the energies of the others.
func TestLargeFieldsAgreeWithTheirTables(t *testing.T) {
	t.Parallel()
	proved := 0
	for seed := range uint64(40) {
		sample := testmodel.Field(seed, []int{3, 8, 17}[seed%3], 30, 36)
		tabled := testmodel.Tabled(sample.Model)
		highest, lowest := math.Inf(-1), math.Inf(1)
		for i, method := range []string{"auto", "auto", "trws", "expansion", "auto", "trws", "expansion"} {
			options := taut.Options{Method: method, Threads: 1 + 3*(i%2), Schedule: taut.Schedule{Iterations: 70}}
			r := solve(t.Context(), t, []*mrf.Model{sample.Model, tabled}[i/4], options)
			if highest, lowest = max(highest, r.Bound), min(lowest, r.Energy); highest > lowest {
				t.Fatalf("seed %d, run %d: the bound %v is above the energy %v", seed, i, highest, lowest)
			}
			if i == 0 && r.Status == taut.Optimal {
				proved++
			}
		}
	}
	if proved < 8 {
		t.Errorf("only %d were proved", proved)
	}
}

// With two labels, one expansion of a metric reaches every labelling that matters.
func TestExpansionSolvesTwoLabelPottsModels(t *testing.T) {
	f := mrf.Field{Variables: 400, Labels: 2, Term: mrf.Potts(), Weight: func(int) float64 { return 3 }}
	f.Edges, _ = mrf.Grid([]int{20, 20}, false)
	f.Unary = func(costs []float64, v, first int) {
		for i := range costs {
			costs[i] = float64((first + i) * (v*v%19 - 8))
		}
	}
	model, err := f.Model()
	if err != nil {
		t.Fatal(err)
	}
	moved, optimum := solve(t.Context(), t, model, taut.Options{Method: "expansion"}), solve(t.Context(), t, model, taut.Options{})
	if moved.Energy != optimum.Energy || optimum.Status != taut.Optimal || !slices.Contains(moved.Labels, 0) || !slices.Contains(moved.Labels, 1) {
		t.Errorf("expansion reaches %v, and auto %v (%s)", moved.Energy, optimum.Energy, optimum.Status)
	}
}

func TestEvidenceAndListsOnAField(t *testing.T) {
	for seed := range uint64(60) {
		model, evidence := testmodel.Field(seed, 3, 2, 2).Model, []mrf.Observation{{Variable: 1, Label: 2}}
		var lists [2][]taut.Solution
		for i, m := range []*mrf.Model{model, testmodel.Tabled(model)} {
			given, err := m.Given(evidence)
			if err != nil {
				t.Fatal(err)
			}
			lists[i] = solve(t.Context(), t, given, taut.Options{Solutions: 5}).Solutions
		}
		if !slices.EqualFunc(lists[0], lists[1], func(a, b taut.Solution) bool {
			return a.Labels[1] == 2 && math.Abs(a.Energy-b.Energy) <= 1e-12*math.Abs(b.Energy)
		}) {
			t.Fatalf("seed %d: the field lists %v, and its tables %v", seed, lists[0], lists[1])
		}
	}
}
