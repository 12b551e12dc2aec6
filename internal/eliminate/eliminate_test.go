package eliminate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func TestMinimiseAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(1200) {
		p := problem.New(problem.NewScale(testmodel.Draw(seed).Model))
		cost := func(labels []int32) (sum float64) {
			for f, table := range p.Tables {
				sum += problem.Penalised(table[p.Entry(int32(f), labels)])
			}
			return sum
		}
		random, e := rand.New(rand.NewPCG(seed, 0)), New(p)
		for trial := range 4 {
			var start, other, block []int32
			for v, count := range p.Labels {
				if start, other = append(start, random.Int32N(count)), append(other, random.Int32N(count)); random.IntN(4) > 0 {
					block = append(block, int32(v))
				}
			}
			if trial%2 == 0 {
				other = nil
			}
			within := func(labels []int32) bool {
				for v, label := range labels {
					if label != start[v] && (!slices.Contains(block, int32(v)) || other != nil && label != other[v]) {
						return false
					}
				}
				return true
			}
			want := math.Inf(1)
			for labels := range testmodel.Labellings(p.Labels) {
				if within(labels) {
					want = min(want, cost(labels))
				}
			}
			// With small tables it need only be no worse.
			limit, got := 1<<20, slices.Clone(start)
			if trial > 1 {
				limit, want = 1+random.IntN(30), cost(start)
			}
			if e.Minimise(got, other, block, limit, random); !within(got) || cost(got) > want*(1+1e-12) {
				t.Fatalf("seed %d, trial %d: %v costs %v, want %v", seed, trial, got, cost(got), want)
			}
		}
	}
}
