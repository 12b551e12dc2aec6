package primal

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

func TestWalkersKeepTheirCostsUpToDate(t *testing.T) {
	for seed := range uint64(600) {
		p := problem.New(problem.NewScale(testmodel.Draw(seed).Model))
		if p.Variables() == 0 {
			continue
		}
		largest, _ := p.Largest()
		random, never := rand.New(rand.NewPCG(seed, 0)), cmp.Or(largest, 1)
		a, g, labels := NewAnnealer(p, never, random), newFactorGraph(p), make([]int32, p.Variables())
		var w walker = g.walk(labels, never, never)
		if a.spins != nil {
			w = a.spins.walk(labels)
		}
		for range 10 {
			w.sweep(never, a.noise, random)
		}
		fresh := g.walk(labels, never, never)
		for v := range p.Variables() {
			if got, want := w.barrier(v), fresh.barrier(v); math.Abs(got-want) > 1e-9*never {
				t.Fatalf("seed %d: the barrier of %d is %v, want %v", seed, v, got, want)
			}
		}
		if general, ok := w.(*factorWalker); ok && !slices.Equal(slices.Sorted(slices.Values(general.broken)), fresh.broken) {
			t.Fatalf("seed %d: the broken factors are %v, want %v", seed, general.broken, fresh.broken)
		}
	}
}

func TestRepairColoursAPlanarGraph(t *testing.T) {
	const vertices, colours = 300, 4
	random, b := rand.New(rand.NewPCG(1, 0)), mrf.NewBuilder()
	for range vertices {
		b.AddVariable(colours)
	}
	costs := make([]float64, colours*colours)
	for i := range colours {
		costs[i*colours+i] = math.Inf(1)
	}
	for _, e := range testgraph.Planar(random, vertices, 0.8) {
		b.Add(costs, int(e[0]), int(e[1]))
	}
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	p := problem.New(problem.NewScale(model))
	labels := make([]int32, p.Variables())
	if NewAnnealer(p, 1, random).Run(t.Context(), labels, 1, 1, 1<<26, random); model.Energy(p.Lift(labels)) != 0 {
		t.Error("some neighbours have the same colour")
	}
}

// Marginals that are an even mixture of two labellings say nothing about a variable
// alone. Rounding by confidence must follow the pairs, and rounding by expectation must
// cost no more than independent draws.
func TestRoundingAMixture(t *testing.T) {
	for seed := uint64(2); seed < 600; seed += 3 {
		p := problem.New(problem.NewScale(testmodel.Draw(seed).Model))
		largest, _ := p.Largest()
		random, never := rand.New(rand.NewPCG(seed, 0)), 2*largest
		var mixed [2][]int32
		for _, count := range p.Labels {
			label := random.Int32N(count)
			mixed = [2][]int32{append(mixed[0], label), append(mixed[1], (label+1)%count)}
		}
		var marginals, alone [][]float64
		for f, table := range p.Tables {
			marginals = append(marginals, make([]float64, len(table)))
			marginals[f][p.Entry(int32(f), mixed[0])], marginals[f][p.Entry(int32(f), mixed[1])] = 0.5, 0.5
		}
		for v, count := range p.Labels {
			alone = append(alone, marginals[v][:count])
		}
		got := make([]int32, p.Variables())
		RoundMarginals(p, marginals, got)
		for f := p.Variables(); f < p.Factors() && !p.Forbids(); f++ {
			if marginals[f][p.Entry(f, got)] == 0 {
				t.Fatalf("seed %d: %v breaks a pair of %v", seed, got, mixed)
			}
		}
		cost := func(labels []int32) (sum float64) {
			for f, table := range p.Tables {
				sum += min(never, table[p.Entry(int32(f), labels)])
			}
			return sum
		}
		expected := 0.0
		for labels := range testmodel.Labellings(p.Labels) {
			chance := 1.0
			for v, label := range labels {
				chance *= alone[v][label]
			}
			expected += chance * cost(labels)
		}
		if RoundByExpectation(p, alone, never, got); cost(got) > expected*(1+1e-12) {
			t.Fatalf("seed %d: the labelling costs %v, and draws %v", seed, cost(got), expected)
		}
	}
}
