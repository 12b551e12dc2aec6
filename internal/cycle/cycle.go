// Package cycle finds the k-ary cycle inequalities that marginals violate
// (Sontag and Jaakkola 2008).
//
// Going round a cycle of partitions, a labelling changes side an even number of
// times. So for any set F that holds an odd number of the cycle's edges,
//
//	Σ over edges not in F of P(sides differ) + Σ over F of P(sides agree) ≥ 1.
//
// The least such sum through a node is the distance between its two copies in a
// doubled graph, where the edges in F cross from one copy to the other.
package cycle

import (
	"cmp"
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

// Cycle is a violated inequality. No partition is on it twice, but a variable may be.
type Cycle struct {
	Steps     []Step
	Violation float64 // 1 less the left-hand side
}

// Step is a node of a cycle, and the edge on to the next.
type Step struct {
	Partition
	Factor int32
	InF    bool
}

// Request says what to look for.
type Request struct {
	Full    bool    // all partitions, and not only one label against the rest
	Least   float64 // smaller violations are ignored; it must be positive
	Threads int
}

// Separate returns the most violated cycle through each node of the projection
// graph, without repeats and most violated first. The marginals are laid out like
// the problem's tables, and only those of variables and pairs are read. Where a pair
// disagrees with its variables, they decide. If ctx ends, it returns what it has.
func Separate(ctx context.Context, p *problem.Problem, marginals [][]float64, req Request) []Cycle {
	// No violation is above twice the lesser mass of a node.
	g, odds := project(p, marginals, req.Full, req.Least/2)
	shortest := make([][]Hop, len(g.nodes))
	searchers := make([]*searcher, req.Threads)
	parallel.Ranges(parallel.Threads(req.Threads, 200*int64(len(odds.cut))), len(shortest), func(worker, from, to int) {
		if searchers[worker] == nil {
			searchers[worker] = newSearcher(g.Graph, odds)
		}
		for node := from; node < to && ctx.Err() == nil; node++ {
			shortest[node] = searchers[worker].shortest(int32(node), 1-req.Least)
		}
	})

	found := collection{projection: g}
	for _, hops := range shortest {
		found.add(hops, odds.violation(hops))
	}
	slices.SortStableFunc(found.cycles, func(a, b Cycle) int {
		return cmp.Or(cmp.Compare(b.Violation, a.Violation), len(a.Steps)-len(b.Steps))
	})
	return found.cycles
}

// SeparateNearby is [Separate] by a [Nearby] search, for which Least is that of a
// [Query]. It also returns how many nodes the graph has, and the work done.
func SeparateNearby(ctx context.Context, p *problem.Problem, marginals [][]float64, req Request, effort float32, seed uint64) (cycles []Cycle, nodes int, work int64) {
	const leastMass = 0.01
	g, odds := project(p, marginals, req.Full, max(leastMass, 2*req.Least))
	q := Query{Cut: make([]float32, len(odds.cut)), Sources: make([]int32, len(g.nodes)), Least: float32(req.Least), Effort: effort, Seed: seed}
	for e, cut := range odds.cut {
		q.Cut[e] = float32(max(0, min(1, cut)))
	}
	for node := range q.Sources {
		q.Sources[node] = int32(node)
	}
	found := collection{projection: g}
	work = NewNearby(g.Graph, NoHub, req.Threads).Find(ctx, q, func(hops []Hop) { found.add(hops, odds.violation(hops)) })
	return found.cycles, len(g.nodes), work + 200*int64(len(odds.cut)) + 100*int64(p.Factors())
}

func (o *odds) violation(hops []Hop) float64 {
	violation := 1.0
	for _, h := range hops {
		if cut := o.cut[h.half().Edge()]; h.inF() {
			violation -= 1 - cut
		} else {
			violation -= cut
		}
	}
	return violation
}

// collection holds distinct cycles of one projection graph.
type collection struct {
	*projection
	cycles []Cycle
	seen   map[uint64]bool
}

// add keeps the cycle, unless it is empty or already there.
func (c *collection) add(hops []Hop, violation float64) {
	// A sum of hashes identifies a cycle wherever it starts, and whichever way it runs.
	var key uint64
	for _, h := range hops {
		key += numeric.Scramble(uint64(h.Term()))
	}
	if len(hops) == 0 || c.seen[key] {
		return
	}
	if c.seen == nil {
		c.seen = map[uint64]bool{}
	}
	steps := make([]Step, len(hops))
	for i, h := range hops {
		steps[i] = Step{c.nodes[c.Tail(h.half())], c.factors[h.half().Edge()], h.inF()}
	}
	c.seen[key], c.cycles = true, append(c.cycles, Cycle{steps, violation})
}
