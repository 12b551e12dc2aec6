package dual

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/pages"
)

// Gauge estimates what a cluster would add to the bound of one state. It serves
// one goroutine, and the state must not change while it is in use.
type Gauge struct {
	state   *State
	reduced [][]float64
	beliefs [][]float64 // by factor, filled in on demand; each has least entry 0
	arena   pages.Arena[float64]
	w       scratch
}

// NewGauge returns a gauge for the state, whose bound must be finite.
func (s *State) NewGauge() *Gauge {
	return &Gauge{state: s, reduced: s.ReducedCosts(), beliefs: make([][]float64, s.problem.Factors())}
}

// Frustration returns how far the pairs of a cycle are from agreeing on their
// best labels: the least sum of their beliefs, less the sum of the least.
// Each belief includes half the reduced costs of its ends, which makes the
// figure independent of where the last pass happened to leave them.
func (g *Gauge) Frustration(c *Cycle) float64 {
	p, cycle := g.state.problem, c.Variables()
	var tables [4][]float64
	for i, v := range cycle {
		tables[i] = g.Belief(p.Pair(v, cycle[(i+1)%len(cycle)]))
	}
	if size := pathSize(p, c); len(g.w.marginal) < size {
		g.w = scratch{marginal: make([]float64, size), path: make([]float64, size), turned: make([]float64, size)}
	}
	var path kernel.Path
	slots := around(&path, p.Labels, cycle, 1)
	for hop, slot := range slots[:path.Hops] {
		path.Tables[hop] = tables[slot]
	}
	path.Minimise(g.w.marginal, g.w.turned, g.w.path, kernel.Plus)
	g.state.work += CycleWork(p, c) + 4*callWork
	return leastSum(tables[1], g.w.marginal)
}

// Belief returns the reduced costs of a variable, or the belief of a pair as
// [Gauge.Frustration] takes it.
func (g *Gauge) Belief(f int32) []float64 {
	if int(f) < len(g.reduced) {
		return g.reduced[f]
	}
	if g.beliefs[f] != nil {
		return g.beliefs[f]
	}
	s := g.state
	r, scope := &s.regions[f], s.problem.Scope(f)
	belief := s.addChildren(g.arena.Take(int(r.size)), s.base(f), r, -1)
	g.beliefs[f] = belief
	for i, first := range g.reduced[scope[0]] {
		row := belief[i*int(r.width):]
		for j, second := range g.reduced[scope[1]] {
			row[j] += (first + second) / 2
		}
	}
	if low := least(belief); !math.IsInf(low, 1) {
		kernel.Spread(belief, belief, []float64{-low}, firstRow, len(belief), false)
	}
	s.work += 8 * int64(r.size)
	return belief
}

// Held returns what a cluster adds to the bound beyond what its messages would
// if they were returned to its pairs. Dropping it loses no more than that.
func (s *State) Held(cluster int) float64 {
	s.refresh()
	id := s.problem.Factors() + int32(cluster)
	held := s.low[id]
	for _, i := range s.childLinks(&s.regions[id]) {
		held -= least(s.message(&s.links[i]))
	}
	return held
}

// RegionWork returns the work of one message from each factor, and each cluster.
func (s *State) RegionWork() (factors, clusters int64) {
	for r := s.problem.Variables(); r < int32(len(s.regions)); r++ {
		if s.isCycle(r) {
			clusters += s.marginalWork(r)
		} else {
			factors += s.marginalWork(r)
		}
	}
	return factors, clusters
}

// Marginals returns a distribution for each variable and pair, laid out like the
// problem's tables, in which the probability falls by e for each temperature of belief.
func (g *Gauge) Marginals(temperature float64) [][]float64 {
	p := g.state.problem
	marginals := make([][]float64, p.Factors())
	for f := range p.Factors() {
		if len(p.Scope(f)) > 2 {
			continue
		}
		belief, mass := g.Belief(f), g.arena.Take(len(p.Tables[f]))
		low := slices.Min(belief)
		marginals[f] = mass
		kernel.Fill(mass, math.Inf(-1))
		for i, cost := range belief {
			if cost == low { // even if that is +Inf
				mass[i] = 0
			} else {
				mass[i] = (low - cost) / temperature
			}
		}
		kernel.Exp(mass, mass)
		total := 0.0
		for _, x := range mass {
			total += x
		}
		for i := range mass {
			mass[i] /= total
		}
	}
	return marginals
}
