package cluster

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/testmodel"
)

func TestWalkListsEachTriangleAndChordlessSquareOnce(t *testing.T) {
	total := 0
	for seed := range uint64(800) {
		p := problem.New(problem.NewScale(testmodel.Draw(seed).Model))
		n := p.Variables()
		if n == 0 {
			continue
		}
		joined := func(u, v int32) bool { return u != v && p.Pair(u, v) >= 0 }
		missing := map[dual.Cycle]bool{}
		for c := range testmodel.Labellings([]int32{n, n, n, n}) {
			switch {
			case !joined(c[0], c[1]) || !joined(c[1], c[2]) || c[0] == c[2]:
			case joined(c[2], c[0]):
				missing[canonical(c[:3]...)] = true
			case joined(c[2], c[3]) && joined(c[3], c[0]) && c[1] != c[3] && !joined(c[1], c[3]):
				missing[canonical(c...)] = true
			}
		}
		total += len(missing)
		random := rand.New(rand.NewPCG(seed, 0))
		walk := newWalker(p, random)
		for _, root := range random.Perm(int(n)) {
			walk.cyclesThrough(int32(root), math.MaxInt64, func(c dual.Cycle) int64 {
				if !missing[c] {
					t.Fatalf("seed %d: %v is no cycle, or came twice", seed, c)
				}
				delete(missing, c)
				return 0
			})
		}
		if len(missing) > 0 {
			t.Fatalf("seed %d: missed %v", seed, missing)
		}
	}
	if total < 500 {
		t.Errorf("the samples had only %d cycles", total)
	}
}
