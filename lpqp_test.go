package taut_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/mrf"
)

var lpqpMethods = []string{"lpqp", "lpqp-tree"}

func potts(tb testing.TB, size, labels int, seed uint64) *mrf.Model {
	tb.Helper()
	model, err := generate.Potts(generate.Grid{Size: size, Labels: labels, Field: 0.1, Coupling: 1, Seed: seed})
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func steps(t *testing.T, model *mrf.Model, options taut.Options) (all []taut.Step, result taut.Result) {
	t.Helper()
	options.LPQP.Marginals, options.LPQP.Observe = true, func(step taut.Step) { all = append(all, step) }
	result = solve(t.Context(), t, model, options)
	return all, result
}

// Marginals that disagree by d could hide d times a typical cost, here ½, for each variable.
func TestTheObjectiveNeverRisesUnderOneRho(t *testing.T) {
	for _, method := range lpqpMethods {
		for seed := range uint64(8) {
			model, tolerance := potts(t, 10, 2+int(seed%4), seed), []float64{3e-3, 1e-6}[seed/4]
			all, result := steps(t, model, taut.Options{Method: method, Schedule: taut.Schedule{InnerTolerance: tolerance}})
			for i, step := range all[1:] {
				allowed := 0.5 * float64(model.Variables()) * max(tolerance, all[i].Disagreement)
				if rise := step.Objective - all[i].Objective; step.Rho == all[i].Rho && rise > allowed {
					t.Errorf("%s, seed %d: step %d rises by %v", method, seed, i+1, rise)
				}
			}
			// Once the marginals are nearly whole, the objective is a labelling's energy.
			if last := all[len(all)-1]; len(all) < 10 || result.Energy > last.Objective+0.01 || result.Energy < last.Objective-2 {
				t.Errorf("%s, seed %d: the objective ends at %v after %d steps, and the energy is %v", method, seed, last.Objective, len(all), result.Energy)
			}
		}
	}
}

// With one pair and weight 1, the first convex problem is the Gibbs distribution at temperature ρ.
func TestOnePairHasGibbsMarginalsAtAnyTemperature(t *testing.T) {
	for _, rho := range []float64{5, 0.3, 1e-3, 1e-6} {
		costs := []float64{0.5 * rho, 3, math.Inf(1), 0, rho, 1e9}
		b := mrf.NewBuilder()
		x, fixed, y := b.AddVariable(2), b.AddVariable(3), b.AddVariable(3)
		b.Add(costs, x, y)
		b.Add([]float64{math.Inf(1), 0, math.Inf(1)}, fixed)
		model, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		want, total := make([]float64, 3), 0.0
		for i, cost := range costs {
			want[i%3], total = want[i%3]+math.Exp(-cost/rho), total+math.Exp(-cost/rho)
		}
		for _, method := range lpqpMethods {
			all, _ := steps(t, model, taut.Options{Method: method, Schedule: taut.Schedule{Rho: rho, InnerTolerance: 1e-9}})
			got := all[0].Marginals
			for label, mass := range got[y] {
				// The start is not quite uniform.
				if math.Abs(mass-want[label]/total) > 0.02 || !slices.Equal(got[fixed], []float64{0, 1, 0}) || math.Abs(all[0].Rho/rho-1) > 1e-12 {
					t.Errorf("%s at ρ = %v: the marginals are %v, want %v over %v", method, all[0].Rho, got, want, total)
				}
			}
		}
	}
}

func TestLPQPFollowsTheScaleAndBeatsMessagePassing(t *testing.T) {
	model := potts(t, 16, 2, 1)
	scaled := rewrite(t, model, func(_ int, cost float64) float64 { return cost * 0x1p-30 }, nil)
	trws := solve(t.Context(), t, model, taut.Options{Method: "trws"})
	for _, method := range lpqpMethods {
		want := solve(t.Context(), t, model, taut.Options{Method: method})
		if got := solve(t.Context(), t, scaled, taut.Options{Method: method}); !slices.Equal(got.Labels, want.Labels) || got.Iterations != want.Iterations {
			t.Errorf("%s: scaling changes the run", method)
		}
		if want.Energy >= trws.Energy || want.Bound < trws.Bound-0.1 || want.Marginals != nil {
			t.Errorf("%s has %v over %v, and trws %v over %v", method, want.Energy, want.Bound, trws.Energy, trws.Bound)
		}
	}
}

func TestForests(t *testing.T) {
	model := potts(t, 2, 3, 1)
	rows, columns := [][2]int{{0, 1}, {3, 2}}, [][2]int{{0, 2}, {1, 3}}
	options := func(forests ...taut.Forest) taut.Options {
		return taut.Options{Method: "lpqp-tree", LPQP: taut.LPQP{Forests: forests}, Schedule: taut.Schedule{Rho: 0.5, InnerTolerance: 1e-8}}
	}
	first := func(forests ...taut.Forest) float64 {
		all, _ := steps(t, model, options(forests...))
		return all[0].Objective
	}
	// A forest listed twice, at half the weight, gives the same penalty.
	want := first()
	if got := first(taut.Forest{Weight: 0.25, Edges: rows}, taut.Forest{Weight: 0.5, Edges: columns}, taut.Forest{Weight: 0.25, Edges: rows}); math.Abs(got-want) > 1e-6 {
		t.Errorf("the objective is %v, want %v", got, want)
	}
	if got := first(taut.Forest{Weight: 2, Edges: rows}, taut.Forest{Weight: 0.5, Edges: columns}); got < want+1e-3 {
		t.Errorf("a heavier forest leaves the objective at %v", got)
	}
	for message, forests := range map[string][]taut.Forest{
		"has a cycle":        {{Weight: 1, Edges: slices.Concat(rows, columns)}},
		"no forest joins":    {{Weight: 1, Edges: rows}},
		"but no factor does": {{Weight: 1, Edges: [][2]int{{0, 3}}}},
		"variables 0 and 9":  {{Weight: 1, Edges: [][2]int{{0, 9}}}},
		"variables 1 and 1":  {{Weight: 1, Edges: [][2]int{{1, 1}}}},
		"has the weight 0":   {{Edges: rows}},
	} {
		if _, err := taut.Solve(t.Context(), model, options(forests...)); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}
