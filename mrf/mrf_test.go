package mrf_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/taut-mrf/taut/mrf"
)

func build(t *testing.T, b *mrf.Builder) *mrf.Model {
	t.Helper()
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestEnergy(t *testing.T) {
	b := mrf.NewBuilder()
	x, y, z := b.AddVariable(2), b.AddVariable(3), b.AddVariable(3)
	b.SetNames(x, "switch", "off", "on")
	costs := []float64{1, 2, 3, 4, 5, math.Inf(1)}
	shared := b.AddTable(costs, 3, 2)
	costs[0] = 99
	b.AddFactor(shared, y, x)
	b.AddFactor(shared, z, x)
	b.Add([]float64{1e18})
	b.Add([]float64{-1e18})
	model := build(t, b)
	for want, labels := range map[float64][]int{2: {0, 0, 0}, 8: {0, 1, 2}, 6: {1, 0, 1}, math.Inf(1): {1, 2, 0}} {
		if got := model.Energy(labels); got != want {
			t.Errorf("%v has energy %v, want %v", labels, got, want)
		}
	}
	if model.Name(x) != "switch" || !slices.Equal(model.LabelNames(x), []string{"off", "on"}) || model.Name(y) != "" || !model.HasNames() {
		t.Errorf("names are %q %q %q", model.Name(x), model.LabelNames(x), model.Name(y))
	}
	if _, err := b.Build(); err == nil {
		t.Error("a builder built twice")
	}
}

func TestExactEnergyAndLimit(t *testing.T) {
	const large = 1 << 60
	b := mrf.NewExactBuilder(2)
	b.AddExact([]int64{-150, large + 1, large + 2, mrf.Forbidden}, b.AddVariable(4))
	b.SetExactLimit(large + 2)
	model := build(t, b)
	for label, want := range []int64{-150, large + 1, mrf.Forbidden, mrf.Forbidden} {
		if got := model.ExactEnergy([]int{label}); got != want {
			t.Errorf("label %d has energy %d, want %d", label, got, want)
		}
	}
	if got := model.Energy([]int{0}); got != -1.5 {
		t.Errorf("got %v, want -1.5", got)
	}
}

func TestGivenLeavesOtherModelsAlone(t *testing.T) {
	b := mrf.NewBuilder()
	b.Add([]float64{1, 2, 3}, b.AddVariable(3))
	model := build(t, b)
	var given [3]*mrf.Model
	for label := range given {
		var err error
		if given[label], err = model.Given([]mrf.Observation{{Variable: 0, Label: label}}); err != nil {
			t.Fatal(err)
		}
	}
	for seen, m := range given {
		for label := range 3 {
			want := math.Inf(1)
			if label == seen {
				want = model.Energy([]int{label})
			}
			if got := m.Energy([]int{label}); got != want {
				t.Errorf("given %d, label %d has energy %v, want %v", seen, label, got, want)
			}
		}
	}
	if _, err := model.Given([]mrf.Observation{{Variable: 0, Label: 3}}); err == nil {
		t.Error("a label out of range was accepted")
	}
}

func TestBuilderReportsMisuse(t *testing.T) {
	pair := []float64{0, 1}
	for want, misuse := range map[string]func(*mrf.Builder){
		"has 0 labels":          func(b *mrf.Builder) { b.AddVariable(0) },
		"no variable 7":         func(b *mrf.Builder) { b.Add(pair, 7) },
		"has 3 entries":         func(b *mrf.Builder) { b.Add([]float64{1, 2, 3}, 0) },
		"variable 0 twice":      func(b *mrf.Builder) { b.Add([]float64{1, 2, 3, 4}, 0, 0) },
		"entry 1 of table 0 is": func(b *mrf.Builder) { b.Add([]float64{0, math.NaN()}, 0) },
		"is NaN":                func(b *mrf.Builder) { b.Add([]float64{math.NaN(), 0}, 0) },
		"is -Inf":               func(b *mrf.Builder) { b.Add([]float64{0, math.Inf(-1)}, 0) },
		"uses table 4":          func(b *mrf.Builder) { b.AddFactor(4, 0) },
		"has 2 axes":            func(b *mrf.Builder) { b.AddFactor(b.AddTable(pair, 1, 2), 0) },
		"axis 0 of table 0":     func(b *mrf.Builder) { b.AddFactor(b.AddTable(pair[:1], 1), 0) },
		"needs 1 to":            func(b *mrf.Builder) { b.AddTable(pair, 1<<20, 1<<20) },
		"1 label names":         func(b *mrf.Builder) { b.SetNames(0, "x", "only") },
		"integer costs need":    func(b *mrf.Builder) { b.AddExact([]int64{0, 1}, 0) },
		"integer limit needs":   func(b *mrf.Builder) { b.SetExactLimit(3) },
		"too much for exact": func(b *mrf.Builder) {
			*b = *mrf.NewExactBuilder(0)
			b.AddExact([]int64{1 << 61})
			b.AddExact([]int64{-1 << 61})
		},
	} {
		b := mrf.NewBuilder()
		b.AddVariable(2)
		misuse(b)
		if _, err := b.Build(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSumsPastTheLimitDoNotOverflow(t *testing.T) {
	b := mrf.NewExactBuilder(0)
	for range 3 {
		b.AddExact([]int64{1, 7e18}, b.AddVariable(2))
	}
	b.SetExactLimit(9e18)
	model := build(t, b)
	if one, all := model.ExactEnergy([]int{0, 1, 0}), model.ExactEnergy([]int{1, 1, 1}); one != 7e18+2 || all != mrf.Forbidden {
		t.Errorf("got %d and %d", one, all)
	}
}
