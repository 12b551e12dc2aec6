package primal

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/taut-mrf/taut/internal/eliminate"
	"github.com/taut-mrf/taut/internal/graph"
)

// A block has up to this many links between its variables and their factors.
const blockLinks = 1 << 12

// SolveBlocks solves patches of the problem exactly, each around a random one of the
// seeds, for about the given work, which it returns. Ties fall at random, so it also
// wanders across plateaus.
func SolveBlocks(ctx context.Context, e *eliminate.Eliminator, labels, seeds []int32, budget int64, random *rand.Rand) (work int64) {
	// Tables are as wide as lets a few blocks fit the work, and at least wide enough for a tree.
	const workPerEntry, widest = 2048, 1 << 20
	p := e.Problem()
	reached := graph.NewQueue(p.Variables())
	for ; work < budget && ctx.Err() == nil; reached.Clear() {
		reached.Push(seeds[random.IntN(len(seeds))])
		for links := blockLinks >> random.IntN(4); reached.Waiting() > 0 && links > 0; {
			incident := p.Incident(reached.Next())
			for _, f := range incident[:min(len(incident), eliminate.MaxDegree)] {
				for _, v := range p.Scope(f) {
					if !reached.Held[v] && links > 0 {
						reached.Push(v)
						links -= min(len(p.Incident(v)), eliminate.MaxDegree)
					}
				}
			}
		}
		block := reached.Came
		limit := max(float64(budget)/workPerEntry*math.Exp2(-4*random.Float64()), float64(p.Labels[block[0]])*float64(p.Labels[block[len(block)-1]]))
		work += 1000 + e.Minimise(labels, nil, block, int(min(limit, widest)), random)
	}
	return work
}

// FuseExactly gives labels the best mixture of itself and other, or nearly, where their
// differences are too tangled. It returns the work done.
func FuseExactly(e *eliminate.Eliminator, labels, other []int32, random *rand.Rand) (work int64) {
	const limit, denseDegree = 1 << 8, 24
	var differing []int32
	links := 0
	for v, label := range other {
		if label != labels[v] {
			differing, links = append(differing, int32(v)), links+len(e.Problem().Incident(int32(v)))
		}
	}
	if links > max(blockLinks, denseDegree*len(differing)) { // nearly all would keep their labels
		return 0
	}
	return e.Minimise(labels, other, differing, limit, random)
}
