package dual

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

func newProblem(model *mrf.Model) *problem.Problem {
	return problem.New(problem.NewScale(model)).WithSeparators()
}

// allCycles lists every triangle and 4-cycle of a small problem.
func allCycles(p *problem.Problem) (cycles []Cycle) {
	n := p.Variables()
	for c := range testmodel.Labellings([]int32{n, n, n, n}[:4*min(n, 1)]) {
		if len(c) == 0 || c[0] >= c[1] || c[0] >= c[2] || c[1] == c[2] || p.Pair(c[0], c[1]) < 0 || p.Pair(c[1], c[2]) < 0 {
			continue
		}
		if c[3] == c[0] && c[1] < c[2] && p.Pair(c[2], c[0]) >= 0 {
			cycles = append(cycles, Cycle{c[0], c[1], c[2], -1})
		} else if c[3] > c[1] && c[3] != c[2] && p.Pair(c[2], c[3]) >= 0 && p.Pair(c[3], c[0]) >= 0 {
			cycles = append(cycles, Cycle(c))
		}
	}
	return cycles[:min(len(cycles), 12)]
}

func cost(p *problem.Problem, labels []int32) float64 {
	sum := p.Floor
	for f, table := range p.Tables {
		sum += table[p.Entry(int32(f), labels)]
	}
	return sum
}

// requireValid checks the bound and every reduced cost against all labellings
// that allowed admits.
func requireValid(t *testing.T, seed uint64, s *State, allowed func([]int32) bool) {
	t.Helper()
	if err := s.check(); err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	bound := s.Bound()
	var reduced [][]float64
	if !math.IsInf(bound, 1) {
		reduced = s.ReducedCosts()
	}
	for labels := range testmodel.Labellings(s.problem.Labels) {
		if allowed != nil && !allowed(labels) {
			continue
		}
		limit := cost(s.problem, labels) * (1 + 1e-14)
		if !(bound <= limit) {
			t.Fatalf("seed %d: bound %v, but %v costs %v", seed, bound, labels, limit)
		}
		for v := range reduced {
			if claim := bound + reduced[v][labels[v]]; !(claim <= limit) {
				t.Fatalf("seed %d: variable %d claims %v, but %v costs %v", seed, v, claim, labels, limit)
			}
		}
	}
}

func TestBoundHoldsThroughEveryOperation(t *testing.T) {
	for seed := range uint64(700) {
		random := rand.New(rand.NewPCG(seed, 2))
		p := newProblem(testmodel.Draw(seed).Model)
		s := New(p, nil, 1)
		requireValid(t, seed, s, nil)
		s.Climb(t.Context(), 3)
		requireValid(t, seed, s, nil)

		s = s.WithCycles(nil, allCycles(p))
		active := make([]bool, p.Variables())
		for v := range active {
			active[v] = random.IntN(4) > 0
		}
		s.Focus(active)
		s.Climb(t.Context(), 8)
		requireValid(t, seed, s, nil)

		s = s.WithCycles(func(int) bool { return random.IntN(3) > 0 }, nil)
		requireValid(t, seed, s, nil)

		kept := make([][]int32, p.Variables())
		for v, labels := range p.Labels {
			sure := random.Int32N(labels)
			for label := range labels {
				if label == sure || random.IntN(3) > 0 {
					kept[v] = append(kept[v], label)
				}
			}
		}
		s = s.Restrict(kept)
		requireValid(t, seed, s, nil)
		s.Climb(t.Context(), 4)
		requireValid(t, seed, s, nil)
	}
}

func TestUndoRestoresAndClonesAreIndependent(t *testing.T) {
	for seed := range uint64(400) {
		p := newProblem(testmodel.Draw(seed).Model)
		if p.Variables() < 2 {
			continue
		}
		s := New(p, allCycles(p), 1)
		bound := s.Climb(t.Context(), 2)
		memory, clone := slices.Clone(s.memory), s.Clone()

		s.Mark()
		s.Mask(0, func(label int32) bool { return label == 0 })
		s.Climb(t.Context(), 3)
		s.Mark()
		s.Mask(1, func(label int32) bool { return label != 1 })
		s.Climb(t.Context(), 3)
		requireValid(t, seed, s, func(labels []int32) bool { return labels[0] != 0 && labels[1] == 1 })
		if s.Live(1) > 1 {
			t.Fatalf("seed %d: %d labels live after masking all but one", seed, s.Live(1))
		}
		s.Undo()
		requireValid(t, seed, s, func(labels []int32) bool { return labels[0] != 0 })
		s.Undo()
		if !slices.Equal(s.memory, memory) || s.Bound() != bound || clone.Bound() != bound {
			t.Fatalf("seed %d: bound %v became %v after undo, and %v in the clone", seed, bound, s.Bound(), clone.Bound())
		}
		s.Climb(t.Context(), 4)
		requireValid(t, seed, s, nil)
	}
}

func grid(tb testing.TB, size, labels, threads int) *State {
	tb.Helper()
	model, err := generate.Dong(generate.Grid{Size: size, Labels: labels, Field: 1, Coupling: 4, Seed: 1})
	if err != nil {
		tb.Fatal(err)
	}
	var squares []Cycle
	for v, n := int32(0), int32(size); v < n*(n-1); v++ {
		if v%n < n-1 {
			squares = append(squares, Cycle{v, v + 1, v + n + 1, v + n})
		}
	}
	return New(newProblem(model), squares, threads)
}

func TestSweepsWithoutMomentumNeverLowerTheBound(t *testing.T) {
	for _, labels := range []int{2, 3, 7} {
		s := grid(t, 6, labels, 1)
		for sweep, bound := 0, s.Bound(); sweep < 30; sweep++ {
			s.restart()
			next := s.Climb(t.Context(), 1)
			if next < bound-1e-9 {
				t.Fatalf("%d labels, sweep %d: %v fell to %v", labels, sweep, bound, next)
			}
			bound = next
		}
	}
}

func TestClusterClosesAFrustratedCycle(t *testing.T) {
	for _, cycle := range []Cycle{{0, 1, 2, -1}, {0, 2, 1, 3}} {
		b, variables := mrf.NewBuilder(), cycle.Variables()
		for range variables {
			b.AddVariable(2)
		}
		b.Add([]float64{1, 0, 0, 1}, int(variables[0]), int(variables[len(variables)-1]))
		for i, v := range variables[1:] {
			b.Add([]float64{0, 1, 1, 0}, int(variables[i]), int(v))
		}
		model, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		s := New(newProblem(model), nil, 1)
		if loose, frustration := s.Climb(t.Context(), 5), s.NewGauge().Frustration(&cycle); loose > 1e-9 || frustration != 1 {
			t.Errorf("%v: bound %v and frustration %v, want 0 and 1", cycle, loose, frustration)
		}
		if tight := s.WithCycles(nil, []Cycle{cycle}).Climb(t.Context(), 60); math.Abs(tight-1) > 1e-9 {
			t.Errorf("%v: bound %v with the cluster, want 1", cycle, tight)
		}
	}
}

func TestRebuildingKeepsTheBound(t *testing.T) {
	s := grid(t, 6, 5, 1)
	bound := s.Climb(t.Context(), 10)
	kept := slices.Repeat([][]int32{{0, 1, 2, 3, 4}}, 36)
	for _, next := range []*State{s.WithCycles(func(int) bool { return true }, nil), s.Restrict(kept)} {
		if next.Bound() != bound {
			t.Errorf("%v became %v", bound, next.Bound())
		}
	}
}

func TestThreadsGiveTheSameMessagesAsTheirPlanOnOne(t *testing.T) {
	for _, threads := range []int{2, 8} {
		s := grid(t, 48, 3, threads)
		if len(s.plan.stages) < 2 {
			t.Fatalf("%d threads got no parallel stage", threads)
		}
		serial := s.Clone()
		if s.Climb(t.Context(), 5) != serial.Climb(t.Context(), 5) || !slices.Equal(s.memory, serial.memory) {
			t.Errorf("%d threads changed the messages", threads)
		}
	}
}

// expiring is a context that ends after it has been asked a number of times.
type expiring struct {
	context.Context
	left *int
}

func (c expiring) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestInterruptedClimbLeavesAValidState(t *testing.T) {
	for polls := range 20 {
		s := grid(t, 3, 2, 1)
		s.Climb(expiring{t.Context(), &polls}, 10)
		requireValid(t, 0, s, nil)
	}
}

func TestSweepsDoNotAllocate(t *testing.T) {
	s := grid(t, 8, 5, 1)
	climb := func(sweeps int) float64 { return testing.AllocsPerRun(3, func() { s.Climb(t.Context(), sweeps) }) }
	if one, many := climb(1), climb(20); many > one {
		t.Errorf("1 sweep made %v allocations, and 20 made %v", one, many)
	}
}

func BenchmarkSweep(b *testing.B) {
	for name, labels := range map[string]int{"few labels": 4, "many labels": 16} {
		b.Run(name, func(b *testing.B) {
			s := grid(b, 50, labels, 1)
			b.ResetTimer()
			s.Climb(b.Context(), b.N)
		})
	}
}
