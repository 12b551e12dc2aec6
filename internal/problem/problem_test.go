package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// requireFaithful checks that each labelling costs its excess on the model, and
// returns how many are allowed.
func requireFaithful(t *testing.T, seed uint64, scale *Scale, p *Problem) (allowed int) {
	t.Helper()
	for labels := range testmodel.Labellings(p.Labels) {
		cost := p.Floor
		for f, table := range p.Tables {
			cost += table[p.Entry(int32(f), labels)]
		}
		lifted := p.Lift(labels)
		if !slices.Equal(p.Lower(lifted), labels) {
			t.Fatalf("seed %d: %v does not come back from %v", seed, labels, lifted)
		}
		score := scale.Score(lifted)
		if math.IsInf(score.Excess, 1) {
			if !math.IsInf(cost, 1) && math.IsInf(scale.model.Limit(), 1) {
				t.Fatalf("seed %d: %v is forbidden, but costs %v", seed, lifted, cost)
			}
			continue
		}
		allowed++
		if cost > score.Excess*(1+1e-14) || cost < min(score.Excess*(1-1e-14), Huge) {
			t.Fatalf("seed %d: %v costs %v, but its excess is %v", seed, lifted, cost, score.Excess)
		}
	}
	return allowed
}

func TestProblemsKeepEveryLabellingsExcess(t *testing.T) {
	for seed := range uint64(800) {
		model := testmodel.Draw(seed).Model
		scale := NewScale(model)
		p := New(scale).WithSeparators()
		if allowed := requireFaithful(t, seed, scale, p); (allowed == 0) != (testmodel.Optimum(model) == nil) {
			t.Fatalf("seed %d: %d labellings are allowed, unlike in the model", seed, allowed)
		}
		random := rand.New(rand.NewPCG(seed, 3))
		for range 2 {
			kept := allLabels(p.Labels)
			for v := range kept {
				kept[v] = kept[v][random.IntN(2):]
			}
			p, _ = p.Restrict(kept)
			requireFaithful(t, seed, scale, p)
		}
	}
}

func TestAppendWithinFindsEverySubset(t *testing.T) {
	for seed := range uint64(300) {
		p := New(NewScale(testmodel.Draw(seed).Model)).WithSeparators()
		for f := range p.Factors() {
			var want []int32
			for g := range p.Factors() {
				if !slices.ContainsFunc(p.Scope(g), func(v int32) bool { return !slices.Contains(p.Scope(f), v) }) {
					want = append(want, g)
				}
			}
			if got := slices.Sorted(slices.Values(p.AppendWithin(nil, p.Scope(f)))); !slices.Equal(got, want) {
				t.Fatalf("seed %d: within %v got %v, want %v", seed, p.Scope(f), got, want)
			}
		}
	}
}

func TestSeparatorsAndSharedTables(t *testing.T) {
	b := mrf.NewBuilder()
	for range 5 {
		b.AddVariable(2)
	}
	table := b.AddTable([]float64{0: 0.5, 15: 1}, 2, 2, 2, 2)
	b.AddFactor(table, 0, 1, 2, 3)
	b.AddFactor(table, 0, 2, 3, 4)
	model, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	p := New(NewScale(model)).WithSeparators()
	if p.Find(0, 2, 3) < 0 || p.Factors() != 5+3 {
		t.Errorf("got %d factors, want the separator 0 2 3 and no other new one", p.Factors())
	}
	for _, q := range []*Problem{p, p.ForbidAbove(0.7)} {
		if &q.Tables[q.Find(0, 1, 2, 3)][0] != &q.Tables[q.Find(0, 2, 3, 4)][0] {
			t.Error("a shared table was copied twice")
		}
	}
	before, _ := p.Largest()
	if after, _ := p.ForbidAbove(0.7).Largest(); after != 0.5 || before != 1 {
		t.Errorf("the largest costs are %v and %v, want 0.5 and 1", after, before)
	}
}
