package taut

import (
	"fmt"
	"math"
	"strings"

	"github.com/taut-mrf/taut/internal/method"
)

// Schedule sets the course of a method, for experiments. Each zero field leaves the
// choice to the method, and it is an error to set one that the method has no use for.
//
// The methods bpsp-sep, bpsp-map, mplp08 and mplp12 work in rounds, each of which
// tightens the relaxation and then iterates.
type Schedule struct {
	// Iterations is the most to run, with any method.
	Iterations int
	// Rounds is the most rounds. Unless Iterations is set, the last one ends the solve.
	Rounds int
	// FirstIterations come before the first round, and RoundIterations in each.
	FirstIterations, RoundIterations int
	// PerRound is the most subproblems (bpsp-sep), clusters (mplp08) or cycles
	// (mplp12) that a round adds.
	PerRound int
	// Step is α, in the units of the energy. It makes subgradient, bpsp-sep and
	// bpsp-map run as in Dong et al. (2013): from multipliers of 0, with plain steps
	// of α/√t. Their other settings become the defaults: 200 iterations first, then
	// 100 and one subproblem a round, and, if neither is set, Iterations 1100 and Rounds 7.
	Step float64
	// Projection is "k" or "full": whether bpsp-sep sets one label against the rest,
	// or any against any. By default it turns to "full" when "k" finds no cycle, unless
	// Step is set.
	Projection string
	// FullFrom is the first round, from 1, in which the projection "full" applies.
	FullFrom int
	// LeastViolation is that of the cycles that bpsp-sep packs, below 1. With Step the
	// default is 0.01; otherwise it starts at ½ and falls.
	LeastViolation float64
}

// For returns the schedule without the fields that none of the methods has a use for.
func (s Schedule) For(methods ...string) Schedule {
	var named []method.Method
	for _, name := range methods {
		named = append(named, methodNamed(name))
	}
	return Schedule(method.Schedule(s).For(named))
}

func (s Schedule) check(name string) error {
	switch {
	case min(s.Iterations, s.Rounds, s.FirstIterations, s.RoundIterations, s.PerRound, s.FullFrom) < 0:
		return fmt.Errorf("a count of iterations or rounds is %d, but cannot be negative",
			min(s.Iterations, s.Rounds, s.FirstIterations, s.RoundIterations, s.PerRound, s.FullFrom))
	case !(s.Step >= 0) || math.IsInf(s.Step, 1):
		return fmt.Errorf("the step is %v, but must be finite and positive", s.Step)
	case !(s.LeastViolation >= 0 && s.LeastViolation < 1):
		return fmt.Errorf("the least violation is %v, but must be between 0 and 1", s.LeastViolation)
	case s.Projection != "" && s.Projection != "k" && s.Projection != "full":
		return fmt.Errorf("unknown projection %q: choose k or full", s.Projection)
	case s.FullFrom > 0 && s.Projection != "full":
		return fmt.Errorf("the full projection is to start in round %d, but the projection is not full", s.FullFrom)
	case s == s.For(name):
		return nil
	}
	var takers []string
	for _, other := range Methods() {
		if s == s.For(other) {
			takers = append(takers, other)
		}
	}
	return fmt.Errorf("%s has no use for some of the schedule's settings, which suit %s", methodNamed(name).Name, strings.Join(takers, ", "))
}
