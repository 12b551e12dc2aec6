package exact

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/matching"
	"github.com/taut-mrf/taut/internal/graph/planarity"
	"github.com/taut-mrf/taut/internal/ising"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

// Planar solves p if it is an Ising model on a planar graph, where the variables
// with fields count as joined to one more vertex. It returns the ground state, or
// nil if p is no such model or ctx ends. A lattice on a torus gets a close bound, and a
// labelling that is often the ground state.
func Planar(ctx context.Context, p *problem.Problem, best *record.Record) (labels []int32) {
	if !p.HasSpins() {
		return nil
	}
	// Capping the costs keeps the bound valid, and keeps those that stand for "never"
	// from drowning the rest. A cap that the ground state runs into is raised.
	const attempts, growth = 5, 256
	ordinary, uncapped := ordinaryCost(p), p.Never()
	for attempt, limit := 1, 64*ordinary; ctx.Err() == nil && !best.Done(); attempt++ {
		if limit = min(limit, uncapped); attempt == attempts {
			limit = uncapped
		}
		found := groundState(ctx, p, p.Spins(limit), best)
		if found != nil {
			labels = found
		}
		switch {
		case limit == uncapped || limit > best.Ceiling():
			return labels
		case found == nil: // the cap may have kept some fields from cancelling
			limit = uncapped
		default:
			limit *= growth
		}
	}
	return labels
}

// ordinaryCost returns the first decile of the tables' largest costs.
func ordinaryCost(p *problem.Problem) float64 {
	var sample []float64
	for f := range p.Factors() {
		if len(sample) < 1024 || f%61 == 0 {
			if largest := p.LargestIn(f); largest > 0 {
				sample = append(sample, largest)
			}
		}
	}
	if slices.Sort(sample); len(sample) == 0 {
		return 1
	}
	return sample[len(sample)/10]
}

// groundState returns nil if the graph is neither planar nor a lattice.
func groundState(ctx context.Context, p *problem.Problem, s *problem.Spins, best *record.Record) []int32 {
	tried := -1
	for _, ignored := range []float64{problem.RoundedField, problem.PrintedField} {
		edges, couplings := withApex(s, ignored)
		if len(edges) != tried && ctx.Err() == nil && startsPlanar(p.Variables(), edges) {
			if solver := ising.New(graph.New(p.Variables()+1, edges)); solver != nil {
				return match(ctx, solver, couplings, s.Constant, p, best)
			}
		}
		if len(edges) != tried && ctx.Err() == nil && !slices.ContainsFunc(edges, func(e graph.Edge) bool { return e[1] == p.Variables() }) {
			if solver := ising.OnSurface(graph.New(p.Variables()+1, edges)); solver != nil {
				return matchOnSurface(ctx, solver, couplings, s.Constant, p, best)
			}
		}
		tried = len(edges)
	}
	return nil
}

// withApex returns the graph and its couplings, where each field is an edge to one
// more vertex. It leaves out the fields that are at most that part of their size.
func withApex(s *problem.Spins, ignored float64) ([]graph.Edge, []float64) {
	edges, couplings, apex := slices.Clip(s.Edges), slices.Clip(s.Couplings), int32(len(s.Fields))
	for v, field := range s.Fields {
		if s.HasField(int32(v), ignored) {
			edges, couplings = append(edges, graph.Edge{int32(v), apex}), append(couplings, field)
		}
	}
	if slices.Contains(couplings, 0) {
		edges, couplings = slices.Clone(edges), slices.Clone(couplings)
		kept := 0
		for e, coupling := range couplings {
			if coupling != 0 {
				edges[kept], couplings[kept] = edges[e], coupling
				kept++
			}
		}
		edges, couplings = edges[:kept], couplings[:kept]
	}
	return edges, couplings
}

// startsPlanar tests the first few variables and the apex. That rules out most
// models, such as grids with fields, for a small part of the cost.
func startsPlanar(apex int32, edges []graph.Edge) bool {
	few := apex / 16
	var among []graph.Edge
	for _, e := range edges {
		if e[0] < few && (e[1] < few || e[1] == apex) {
			among = append(among, graph.Edge{e[0], min(e[1], few)})
		}
	}
	return planarity.IsPlanar(graph.New(few+1, among))
}

// matchOnSurface gives a bound, which is the optimum if the matching does not go round the
// surface. Equal couplings make ties, so it tries again with each a little weaker.
func matchOnSurface(ctx context.Context, solver *ising.Solver, couplings []float64, constant numeric.Sum, p *problem.Problem, best *record.Record) []int32 {
	const retries, weakening = 6, 0x1p-24
	labels := match(ctx, solver, couplings, constant, p, best)
	ties := !slices.ContainsFunc(couplings, func(c float64) bool { return math.Abs(c) != math.Abs(couplings[0]) })
	weaker := make([]float64, len(couplings))
	for retry := 0; retry < retries && ties && !best.Done() && ctx.Err() == nil; retry++ {
		for e, coupling := range couplings {
			weaker[e] = coupling * (1 - weakening*float64(numeric.Scramble(uint64(retry*len(weaker)+e))>>56)/256)
		}
		match(ctx, solver, weaker, constant, p, best)
	}
	return labels
}

// match solves with the couplings rounded towards 0 to integers, which keeps the bound valid.
func match(ctx context.Context, solver *ising.Solver, couplings []float64, bound numeric.Sum, p *problem.Problem, best *record.Record) []int32 {
	largest := 0.0
	for _, coupling := range couplings {
		largest = max(largest, math.Abs(coupling))
	}
	_, exponent := math.Frexp(largest)
	weights, shift := make([]int64, len(couplings)), 52-exponent
	var cut []bool
	// Frustrated faces far apart have large duals, which only fit with fewer bits.
	for err := matching.ErrOverflow; err != nil; {
		for e, coupling := range couplings {
			weights[e] = int64(math.Ldexp(coupling, shift))
		}
		if cut, err = solver.Solve(ctx, weights); errors.Is(err, matching.ErrOverflow) {
			shift -= 6
		} else if err != nil {
			return nil
		}
	}
	sides, labels := solver.Sides(), make([]int32, p.Variables())
	for v := range labels {
		if sides[v] != sides[len(labels)] {
			labels[v] = 1
		}
	}
	best.Offer(p.Lift(labels))
	if err := solver.Verify(); err != nil {
		panic(err)
	}
	for e, weight := range weights {
		if cut[e] == (weight > 0) {
			bound.Add(math.Ldexp(math.Abs(float64(weight)), -shift))
		}
	}
	best.Raise(problem.Certain(&bound))
	return labels
}
