package taut_test

import (
	"math"
	"math/rand/v2"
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
	model := build(t, f.Model)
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

func build(t *testing.T, finish func() (*mrf.Model, error)) *mrf.Model {
	t.Helper()
	model, err := finish()
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestOneHugeWeightLeavesTheOthersTheirDigits(t *testing.T) {
	var energies []float64
	for _, huge := range []float64{1e3, 1e9, 1e30} {
		f := mrf.Field{Variables: 1600, Labels: 4, Term: mrf.Potts(), Weight: func(e int) float64 { return max(0.7, huge*float64(1-e)) }}
		f.Edges, _ = mrf.Grid([]int{40, 40}, false)
		f.Unary = func(costs []float64, v, first int) {
			for i := range costs {
				costs[i] = math.Pow(float64(first+i-v/400)+math.Sin(float64(v*v)), 2)
			}
		}
		for _, method := range []string{"auto", "trws", "expansion"} {
			energies = append(energies, solve(t.Context(), t, build(t, f.Model), taut.Options{Method: method, Gap: 0.001, StopAtStall: true}).Energy)
		}
	}
	if slices.Max(energies) > 1.01*slices.Min(energies) {
		t.Errorf("the energies are %v", energies)
	}
}

func TestAFieldInTablesMayHaveUnevenLabelsAndSeveralUnaries(t *testing.T) {
	const labels = 8
	b, random, potts := mrf.NewBuilder(), rand.New(rand.NewPCG(1, 0)), make([]float64, labels*labels)
	for i := range potts {
		potts[i] = 3 * float64(min(1, i%(labels+1)))
	}
	for v := range 400 {
		b.AddVariable(labels)
		for range 2 {
			row := make([]float64, labels)
			for label := range row {
				row[label] = float64(random.IntN(10))
			}
			b.Add(row, v)
		}
	}
	edges, _ := mrf.Grid([]int{20, 20}, false)
	for _, ends := range edges {
		b.Add(potts, int(ends[0]), int(ends[1]))
	}
	b.Add([]float64{3, 1}, b.AddVariable(2))
	model := build(t, b.Build)
	// A part is never read as a field.
	if r, plain := solve(t.Context(), t, model, taut.Options{}), solve(t.Context(), t, model, taut.Options{Part: taut.Part{}}); r.Status != taut.Optimal || r.Energy != plain.Energy {
		t.Errorf("%s at %v, want %v", r.Status, r.Energy, plain.Energy)
	}
}

func TestHugeConstantsDoNotHideAFieldsCosts(t *testing.T) {
	rows := []float64{1e60, 1e60, 1e30, 1e30, 0, 1, 1, 0, -1e30, -1e30, -1e60, -1e60}
	f := mrf.Field{Variables: 6, Labels: 2, Term: mrf.Linear(0.5), Edges: [][2]int32{{2, 3}}}
	f.Unary = func(costs []float64, v, first int) { copy(costs, rows[2*v+first:]) }
	if r := solve(t.Context(), t, build(t, f.Model), taut.Options{Start: []int{0, 0, 1, 0, 0, 0}}); r.Labels[2] != 0 || r.Labels[3] != 1 {
		t.Errorf("%s with the labels %v", r.Status, r.Labels)
	}
}

func TestAModelThatPresolveEmptiesIsProved(t *testing.T) {
	b := mrf.NewExactBuilder(0)
	x, y := b.AddVariable(2), b.AddVariable(2)
	b.AddExact([]int64{1<<51 + 1, 0}, x)
	b.AddExact([]int64{3<<50 + 1, 1 << 50}, y)
	b.AddExact([]int64{0, 1, 0, 3<<50 + 1}, x, y)
	if r := solve(t.Context(), t, build(t, b.Build), taut.Options{Schedule: taut.Schedule{Iterations: 10000}}); r.Status != taut.Optimal {
		t.Errorf("%s with the gap %v", r.Status, r.Gap())
	}
}
