package presolve

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func cost(p *problem.Problem, labels []int32) float64 {
	var sum numeric.Sum
	sum.Add(p.Floor)
	for f, table := range p.Tables {
		sum.Add(table[p.Entry(int32(f), labels)])
	}
	return sum.Value()
}

func cheapest(p *problem.Problem) (best []int32, least float64) {
	for labels := range testmodel.Labellings(p.Labels) {
		if c := cost(p, labels); best == nil || c < least {
			best, least = slices.Clone(labels), c
		}
	}
	return best, least
}

func draw(seed uint64) *problem.Problem {
	sample := testmodel.Draw(seed)
	if random := rand.New(rand.NewPCG(seed, 0)); seed%4 == 0 {
		sample = testmodel.Glass(random, 9, 2, testgraph.AddRandom(random, 9, nil, 4+random.IntN(20)))
	}
	return problem.New(problem.NewScale(sample.Model))
}

func TestRulesKeepTheBruteForceOptimum(t *testing.T) {
	const slack = 1 + 1e-14
	fired := map[Rules]int{}
	sets := []Rules{Propagation, DeadEnds, Functional, LowDegree, Roof, All}
	for seed := range uint64(3000) {
		p := draw(seed)
		best, least := cheapest(p)
		ceiling := []float64{math.Inf(1), least * slack, 2 * least}[seed/4%3]
		for _, rules := range append(sets, Rules(numeric.Scramble(seed)>>32)&All) {
			reduced, _ := Reduce(t.Context(), p, ceiling, rules)
			if reduced == nil {
				if !math.IsInf(least, 1) {
					t.Fatalf("seed %d, rules %b: nothing is left, but %v costs %v", seed, rules, best, least)
				}
				continue
			}
			if reduced != p {
				fired[rules]++
			}
			found, lowest := cheapest(reduced)
			if lifted := cost(p, p.Lower(reduced.Lift(found))); lowest > least || lifted > least*slack {
				t.Fatalf("seed %d, rules %b: the least cost is %v, and %v when lifted, want %v", seed, rules, lowest, lifted, least)
			}
			if lowered := cost(reduced, reduced.Lower(p.Lift(best))); lowered > least*slack {
				t.Fatalf("seed %d, rules %b: the optimum of %v is lowered to %v", seed, rules, least, lowered)
			}
		}
	}
	for _, rules := range sets {
		if fired[rules] < 100 {
			t.Errorf("the rules %b changed only %d problems", rules, fired[rules])
		}
	}
}

func TestMinimumCutsMatchBruteForce(t *testing.T) {
	proved := 0
	for seed := range uint64(4000) {
		p := draw(seed)
		labels, bound := MinimumCut(t.Context(), p)
		if labels == nil {
			continue
		}
		_, least := cheapest(p)
		if largest, _ := p.Largest(); bound > least || cost(p, labels) > least+1e-13*largest {
			t.Fatalf("seed %d: the bound is %v and the cost %v, want %v", seed, bound, cost(p, labels), least)
		}
		if p.Factors() > 2*p.Variables() && bound > least*(1-1e-14) {
			proved++
		}
	}
	if proved < 10 {
		t.Errorf("only %d problems with cycles were proved", proved)
	}
}
