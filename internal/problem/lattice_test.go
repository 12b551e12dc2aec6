package problem

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/taut-mrf/taut/internal/testgraph"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func TestEveryExcessLiesOnTheLattice(t *testing.T) {
	coarse := 0
	for seed := range uint64(3000) {
		sample := testmodel.Draw(seed)
		if seed%20 == 0 { // each vertex of a torus has four edges, so ±1 cuts differ by even weights
			sample = testmodel.Glass(rand.New(rand.NewPCG(seed, 0)), 9, 2, testgraph.Torus(3, 3))
		}
		scale := NewScale(sample.Model)
		lattice := scale.Lattice(New(scale))
		if lattice.Step == 0 {
			continue
		}
		coarse++
		for labels := range testmodel.Labellings(testmodel.Counts(sample.Model)) {
			excess := scale.Score(labels).Excess
			if !math.IsInf(excess, 1) && (lattice.Above(excess) != excess || lattice.Above(excess-lattice.Step+0.5) != excess) {
				t.Fatalf("seed %d: the excess %v is not on %+v", seed, excess, lattice)
			}
		}
	}
	if coarse < 30 {
		t.Errorf("only %d lattices", coarse)
	}
}
