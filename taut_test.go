package taut_test

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/mrf"
)

func dong(tb testing.TB, size int, seed uint64) *mrf.Model {
	tb.Helper()
	model, err := generate.Dong(generate.Grid{Size: size, Labels: 4, Field: 1, Coupling: 8, Seed: seed})
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func solve(ctx context.Context, tb testing.TB, model *mrf.Model, options taut.Options) taut.Result {
	tb.Helper()
	result, err := taut.Solve(ctx, model, options)
	if err != nil {
		tb.Error(err)
	}
	return result
}

// rewrite returns the model with each entry changed, and what extend adds.
func rewrite(t *testing.T, model *mrf.Model, change func(f int, cost float64) float64, extend func(*mrf.Builder)) *mrf.Model {
	t.Helper()
	b := mrf.NewBuilder()
	for v := range model.Variables() {
		b.AddVariable(model.Labels(v))
	}
	for f := range model.Factors() {
		costs := slices.Clone(model.TableOf(f).Costs())
		for i, cost := range costs {
			costs[i] = change(f, cost)
		}
		var scope []int
		for _, v := range model.Scope(f) {
			scope = append(scope, int(v))
		}
		b.Add(costs, scope...)
	}
	if extend != nil {
		extend(b)
	}
	rewritten, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return rewritten
}

func TestProofsFollowTheModelsScale(t *testing.T) {
	same := func(_ int, cost float64) float64 { return cost }
	for seed := range uint64(4) {
		model := dong(t, 12, seed)
		want := solve(t.Context(), t, model, taut.Options{}).Energy
		for name, variant := range map[string]*mrf.Model{
			"tiny":     rewrite(t, model, func(_ int, cost float64) float64 { return cost * 1e-9 }, nil),
			"huge":     rewrite(t, model, func(_ int, cost float64) float64 { return cost * 1e9 }, nil),
			"constant": rewrite(t, model, same, func(b *mrf.Builder) { b.Add([]float64{1e15}) }),
			"offset":   rewrite(t, model, same, func(b *mrf.Builder) { b.Add([]float64{1e15, 1e15, 1e15, 1e15}, 0) }),
			"never": rewrite(t, model, same, func(b *mrf.Builder) {
				b.Add([]float64{0: 0, 1: 1e9, 3: 1e9, 5: 1e9, 7: 1e9}, 0, b.AddVariable(2))
			}),
			"never, and paid": rewrite(t, model, same, func(b *mrf.Builder) {
				v := b.AddVariable(2)
				b.Add([]float64{0, 1e9}, v)
				b.Add([]float64{1e9, 0}, v)
				for range 5000 {
					b.Add([]float64{0, 1e9, 1e9, 0}, v, b.AddVariable(2))
				}
			}),
		} {
			for _, method := range taut.Methods() {
				options := taut.Options{Method: method}
				if method != "auto" {
					options.Schedule.Iterations = 100
				}
				result := solve(t.Context(), t, variant, options)
				got := model.Energy(result.Labels[:model.Variables()])
				if result.Status == taut.Optimal && got > want+2e-4 || method == "auto" && result.Status != taut.Optimal {
					t.Errorf("seed %d, %s, %s: %s at %v, and the optimum is %v", seed, name, method, result.Status, got, want)
				}
			}
		}
	}
}

func TestIntegerCostsAreProvedWithNoGap(t *testing.T) {
	model := rewrite(t, dong(t, 12, 1), func(_ int, cost float64) float64 { return 3 * math.Round(cost) }, nil)
	if result := solve(t.Context(), t, model, taut.Options{}); result.Status != taut.Optimal || result.Gap() != 0 {
		t.Errorf("%s with gap %v", result.Status, result.Gap())
	}
}

func TestWholeNumbersStayExactUnderAHugeCost(t *testing.T) {
	for seed := range uint64(6) {
		round := func(_ int, cost float64) float64 { return math.Round(cost) }
		model := rewrite(t, dong(t, 5, seed), round, nil)
		burdened := rewrite(t, model, round, func(b *mrf.Builder) {
			v := b.AddVariable(2)
			b.Add([]float64{0, 1e14}, v)
			b.Add([]float64{1e14, 0}, v)
		})
		want, got := solve(t.Context(), t, model, taut.Options{}), solve(t.Context(), t, burdened, taut.Options{})
		if got.Status != taut.Optimal || got.Energy != want.Energy+1e14 {
			t.Errorf("seed %d: %s at 1e14 + %v, want %v", seed, got.Status, got.Energy-1e14, want.Energy)
		}
	}
}

// Three pigeons in two holes: every entry has support, but the bound rises without end.
func TestDivergingBoundProvesInfeasibility(t *testing.T) {
	b, never := mrf.NewBuilder(), math.Inf(1)
	for _, preference := range []float64{0.7, -0.5, 0.05} {
		b.Add([]float64{never, preference, 0, never}, b.AddVariable(2), b.AddVariable(2))
	}
	for hole := range 2 {
		b.Add([]float64{0, 0, 0, never, 0, never, never, never}, hole, 2+hole, 4+hole)
	}
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range slices.DeleteFunc(taut.Methods(), needsPairs) {
		if result := solve(t.Context(), t, model, taut.Options{Method: method}); result.Status != taut.Infeasible {
			t.Errorf("%s: %s", method, result.Status)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	model := dong(t, 12, 1)
	if _, err := taut.Solve(t.Context(), model, taut.Options{MemoryLimit: taut.Memory(model) - 1}); err == nil {
		t.Error("a limit below the estimate was accepted")
	}
	if result := solve(t.Context(), t, model, taut.Options{MemoryLimit: 2 * taut.Memory(model)}); result.Status != taut.Optimal {
		t.Errorf("%s within twice the estimate", result.Status)
	}
}

func TestConcurrentSolvesAgree(t *testing.T) {
	model := dong(t, 32, 2)
	threads := []int{1, 1, 2, 2, 8}
	results := make([]taut.Result, len(threads))
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = solve(t.Context(), t, model, taut.Options{Threads: threads[i], Seed: 5}) })
	}
	group.Wait()
	for i, result := range results {
		if result.Status != taut.Optimal || math.Abs(result.Energy-results[0].Energy) > 1e-6 {
			t.Errorf("%d threads: %s at %v, and one thread gave %v", threads[i], result.Status, result.Energy, results[0].Energy)
		}
		if i%2 == 1 && (result.Bound != results[i-1].Bound || !slices.Equal(result.Labels, results[i-1].Labels)) {
			t.Errorf("two runs on %d threads differ", threads[i])
		}
	}
}

func TestWaysToStop(t *testing.T) {
	model := dong(t, 20, 3)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []taut.Snapshot
	first := solve(ctx, t, model, taut.Options{Progress: func(s taut.Snapshot) {
		if seen = append(seen, s); s.Labels != nil {
			cancel()
		}
	}})
	if first.Status != taut.Feasible || first.StoppedBy != taut.Interrupted || first.Energy != seen[len(seen)-1].Energy {
		t.Errorf("cancelled: %s by %s at %v", first.Status, first.StoppedBy, first.Energy)
	}
	if r := solve(ctx, t, model, taut.Options{}); r.Status != taut.Unknown || !(r.Bound < first.Energy) {
		t.Errorf("cancelled beforehand: %s with bound %v", r.Status, r.Bound)
	}
	if r := solve(t.Context(), t, model, taut.Options{TimeLimit: 1, Start: first.Labels}); r.StoppedBy != taut.TimeLimit || r.Energy > first.Energy {
		t.Errorf("out of time: stopped by %s at %v, from a start of %v", r.StoppedBy, r.Energy, first.Energy)
	}
	if r := solve(t.Context(), t, model, taut.Options{Gap: 0.3}); r.Status != taut.Feasible || r.StoppedBy != taut.GapReached || r.Gap() > 0.3*-r.Bound {
		t.Errorf("gap: %s by %s with gap %v", r.Status, r.StoppedBy, r.Gap())
	}
	if r := solve(t.Context(), t, model, taut.Options{Method: "trws"}); r.Status != taut.Feasible || r.StoppedBy != taut.Stalled {
		t.Errorf("trws: %s by %s", r.Status, r.StoppedBy)
	}
}

func TestInvalidOptionsAreErrors(t *testing.T) {
	model := dong(t, 2, 1)
	for _, options := range []taut.Options{
		{Method: "magic"}, {TimeLimit: -1}, {Gap: -1}, {Gap: math.NaN()}, {Threads: -1},
		{Start: []int{0}}, {Start: []int{0, 0, 0, 4}},
	} {
		if _, err := taut.Solve(t.Context(), model, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	for name, size := range map[string]int{"tiny": 3, "30x30": 30} {
		model := dong(b, size, 1)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				solve(b.Context(), b, model, taut.Options{})
			}
		})
	}
}
