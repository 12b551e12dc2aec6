package primal

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func TestMovesNeverHurtAndEndAtALocalMinimum(t *testing.T) {
	for seed := range uint64(1000) {
		p := problem.New(problem.NewScale(testmodel.Draw(seed).Model))
		cost := func(labels []int32) (sum float64) {
			for f, table := range p.Tables {
				sum += problem.Penalised(table[p.Entry(int32(f), labels)])
			}
			return sum
		}
		random := rand.New(rand.NewPCG(seed, 0))
		best, other := make([]int32, p.Variables()), make([]int32, p.Variables())
		for v, labels := range p.Labels {
			best[v], other[v] = random.Int32N(labels), random.Int32N(labels)
		}
		improver, better := NewImprover(p), min(cost(best), cost(other))
		if improver.Fuse(best, other); cost(best) > better*(1+1e-12) {
			t.Fatalf("seed %d: fusing gave %v from %v", seed, cost(best), better)
		}
		improver.Descend(best, nil)
		for v, labels := range p.Labels {
			for label := range labels {
				moved := slices.Clone(best)
				if moved[v] = label; cost(best) > min(cost(moved), better)*(1+1e-12) {
					t.Fatalf("seed %d: descent stopped at %v, but %v is better", seed, best, moved)
				}
			}
		}
	}
}
