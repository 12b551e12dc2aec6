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

// A field that should cancel may leave this part of its terms: through our rounding,
// or through that of a file with few digits. Ignoring it lowers the bound by no more.
const roundedField, printedField = 0x1p-48, 0x1p-16

// Planar solves p if it is an Ising model on a planar graph, where the variables
// with fields count as joined to one more vertex. It returns the ground state, or
// nil if p is no such model or ctx ends.
func Planar(ctx context.Context, p *problem.Problem, best *record.Record) []int32 {
	if slices.ContainsFunc(p.Labels, func(labels int32) bool { return labels != 2 }) || p.Arity() > 2 || math.IsInf(p.Floor, 1) {
		return nil
	}
	s, tried := newSpins(p), -1
	for _, ignored := range []float64{roundedField, printedField} {
		edges, couplings := s.withApex(ignored)
		if len(edges) == tried || !startsPlanar(p.Variables(), edges) || ctx.Err() != nil {
			tried = len(edges)
			continue
		}
		if solver := ising.New(graph.New(p.Variables()+1, edges)); solver != nil {
			return ground(ctx, solver, couplings, s.constant, p, best)
		}
		tried = len(edges)
	}
	return nil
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

// ground solves with the couplings capped, and rounded towards 0 to integers, both
// of which keep the bound valid. It tries again if that was too coarse for a proof.
func ground(ctx context.Context, solver *ising.Solver, couplings []float64, constant numeric.Sum, p *problem.Problem, best *record.Record) (labels []int32) {
	const attempts, headroom = 5, 16
	bits, limit := 52, 0.0
	for _, coupling := range couplings {
		limit = max(limit, math.Abs(coupling))
	}
	weights := make([]int64, len(couplings))
	for range attempts {
		_, exponent := math.Frexp(limit)
		for e, coupling := range couplings {
			weights[e] = int64(math.Ldexp(max(-limit, min(limit, coupling)), bits-exponent))
		}
		cut, err := solver.Solve(ctx, weights)
		if errors.Is(err, matching.ErrOverflow) {
			bits -= 8
			continue
		}
		if err != nil {
			break
		}
		sides := solver.Sides()
		labels = make([]int32, p.Variables())
		for v := range labels {
			if sides[v] != sides[len(labels)] {
				labels[v] = 1
			}
		}
		best.Offer(p.Lift(labels))
		if err := solver.Verify(); err != nil {
			panic(err)
		}
		bound, heaviest := constant, 0.0
		for e, coupling := range couplings {
			if cut[e] == (coupling > 0) {
				bound.Add(math.Ldexp(math.Abs(float64(weights[e])), exponent-bits))
				heaviest = max(heaviest, math.Abs(coupling))
			}
		}
		best.Raise(problem.Certain(&bound))
		switch {
		case best.Done() || heaviest <= limit && 2*headroom*heaviest > limit || heaviest == 0:
			return labels
		case heaviest > limit:
			limit *= headroom * headroom
		default: // some couplings are far too strong to be broken
			limit = headroom * heaviest
		}
	}
	return labels
}
