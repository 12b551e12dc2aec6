package exact

import (
	"math"
	"testing"

	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func TestForestAgreesWithBruteForce(t *testing.T) {
	solved, infeasible, refused := 0, 0, 0
	for seed := range uint64(3000) {
		model := testmodel.Draw(seed).Model
		if seed%2 == 0 {
			model = testmodel.Tabled(testmodel.Field(seed, 2+int(seed/2%4), 4).Model)
		}
		scale := problem.NewScale(model)
		p := problem.New(scale)
		labels, bound := Forest(t.Context(), p)
		if labels == nil && bound == 0 {
			refused++
			continue
		}
		best := testmodel.Optimum(model)
		if labels == nil {
			if infeasible++; best != nil || !math.IsInf(bound, 1) {
				t.Fatalf("seed %d: no labelling and the bound %v, but the optimum is %v", seed, bound, best)
			}
		}
		if best == nil { // perhaps by the model's limit alone
			continue
		}
		least, found := scale.Score(best).Excess, scale.Score(p.Lift(labels)).Excess
		if solved++; bound > least || bound < found*(1-1e-14) {
			t.Fatalf("seed %d: the bound is %v and the labelling costs %v, but the optimum is %v", seed, bound, found, least)
		}
	}
	if min(solved, infeasible, refused) < 20 {
		t.Errorf("%d were solved, %d infeasible and %d refused", solved, infeasible, refused)
	}
}
