package taut_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/mrf"
)

func TestTighteningMethodsPassTheLocalBound(t *testing.T) {
	model := dong(t, 10, 1)
	optimum := solve(t.Context(), t, model, taut.Options{}).Energy
	local := solve(t.Context(), t, model, taut.Options{Method: "subgradient"}).Bound
	if trws := solve(t.Context(), t, model, taut.Options{Method: "trws"}).Bound; local < trws-1e-3 || local > optimum-1 {
		t.Fatalf("subgradient gives %v and trws %v, with the optimum at %v", local, trws, optimum)
	}
	for _, method := range []string{"bpsp-sep", "mplp08", "mplp12"} {
		if r := solve(t.Context(), t, model, taut.Options{Method: method}); r.Status != taut.Optimal {
			t.Errorf("%s: %s with gap %v", method, r.Status, r.Gap())
		}
	}
	paper := taut.Schedule{Step: 0.4}
	sep := solve(t.Context(), t, model, taut.Options{Method: "bpsp-sep", Schedule: paper}).Bound
	if around := solve(t.Context(), t, model, taut.Options{Method: "bpsp-map", Schedule: paper}).Bound; !(sep > around && around > local) {
		t.Errorf("with the paper's settings, bpsp-sep gives %v, bpsp-map %v, and trees %v", sep, around, local)
	}
}

// Scaling by a power of two changes no rounding, so every step must be the same.
func TestDefaultStepsFollowTheScale(t *testing.T) {
	model := dong(t, 8, 2)
	options := taut.Options{Method: "bpsp-sep", Schedule: taut.Schedule{Rounds: 2}}
	want := solve(t.Context(), t, model, options)
	for _, scale := range []float64{0x1p-40, 0x1p10} {
		scaled := rewrite(t, model, func(_ int, cost float64) float64 { return cost * scale }, nil)
		if got := solve(t.Context(), t, scaled, options); got.Bound != want.Bound*scale || want.Status == taut.Optimal {
			t.Errorf("scaled by %v the bound is %v, want %v (%s)", scale, got.Bound/scale, want.Bound, want.Status)
		}
	}
}

func TestSchedulesEnd(t *testing.T) {
	model := dong(t, 20, 3)
	for _, method := range taut.Methods() {
		r := solve(t.Context(), t, model, taut.Options{Method: method, Schedule: taut.Schedule{Iterations: 3}})
		if r.StoppedBy != taut.ScheduleEnded || r.Iterations != 3 || r.Status != taut.Feasible {
			t.Errorf("%s: %s by %s after %d iterations", method, r.Status, r.StoppedBy, r.Iterations)
		}
	}
	for _, method := range []string{"bpsp-sep", "bpsp-map", "mplp08", "mplp12"} {
		schedule := taut.Schedule{FirstIterations: 30, RoundIterations: 7, Rounds: 2, Step: 1}.For(method)
		if r := solve(t.Context(), t, model, taut.Options{Method: method, Schedule: schedule}); r.StoppedBy != taut.ScheduleEnded || r.Iterations != 44 {
			t.Errorf("%s: stopped by %s after %d iterations", method, r.StoppedBy, r.Iterations)
		}
	}
}

func TestInvalidSchedulesAreErrors(t *testing.T) {
	for _, s := range []taut.Schedule{
		{Rounds: -1}, {Step: -1}, {Step: math.NaN()}, {Step: math.Inf(1)}, {Projection: "half"}, {FullFrom: 2}, {LeastViolation: 1},
	} {
		if options := (taut.Options{Method: "bpsp-sep", Schedule: s}); options.Check() == nil {
			t.Errorf("%+v was accepted", s)
		}
	}
	options := taut.Options{Method: "trws", Schedule: taut.Schedule{Step: 1}}
	if err := options.Check(); err == nil || !strings.Contains(err.Error(), "bpsp-map") {
		t.Errorf("a step for trws: %v", err)
	}
}

func TestAnUnsuitedMethodNamesAnother(t *testing.T) {
	b := mrf.NewBuilder()
	b.Add(make([]float64, 8), b.AddVariable(2), b.AddVariable(2), b.AddVariable(2))
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := taut.Solve(t.Context(), model, taut.Options{Method: "bpsp-sep"}); !errors.Is(err, taut.ErrUnsuited) || !strings.Contains(err.Error(), "auto") {
		t.Errorf("three variables: %v", err)
	}
	model = dong(t, 20, 1)
	if _, err := taut.Solve(t.Context(), model, taut.Options{Method: "bpsp-sep", MemoryLimit: taut.Memory(model)}); !errors.Is(err, taut.ErrUnsuited) {
		t.Errorf("no memory to spare: %v", err)
	}
}
