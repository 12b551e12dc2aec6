package taut

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/internal/method"
)

// Schedule sets the course of a method, for experiments. Each zero field leaves the
// choice to the method, and it is an error to set one that the method has no use for.
//
// The methods bpsp-sep, bpsp-map, mplp08 and mplp12 work in rounds, each of which
// tightens the relaxation and then iterates. A round of lpqp or lpqp-tree is one value of ρ.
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
	// default is 0.01; otherwise it falls from 0.54 to 0.1.
	LeastViolation float64

	// Rho is the first weight of LPQP's penalty, in the units of the energy. The default
	// is a seventh of a typical pair cost, over the pairs' weight in lpqp-tree.
	// RhoGrowth multiplies it after each round; the default is 1.5.
	Rho, RhoGrowth float64
	// InnerTolerance ends a convex problem, once marginals that should agree differ by
	// no more in total variation, in the mean over the variables. ObjectiveTolerance ends
	// a round, once a step gains less per variable, in typical pair costs.
	// EntropyTolerance ends the solve, once the marginals' mean entropy is less. The
	// defaults are 0.003 (0.001 for lpqp-tree), 1e-5 and 0.001.
	InnerTolerance, ObjectiveTolerance, EntropyTolerance float64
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
	case !(min(s.Rho, s.InnerTolerance, s.ObjectiveTolerance, s.EntropyTolerance) >= 0):
		return fmt.Errorf("ρ or a tolerance is %v, but must be positive", min(s.Rho, s.InnerTolerance, s.ObjectiveTolerance, s.EntropyTolerance))
	case s.RhoGrowth != 0 && !(s.RhoGrowth >= 1.01):
		return fmt.Errorf("the growth of ρ is %v, but must be at least 1.01", s.RhoGrowth)
	case s.Projection != "" && s.Projection != "k" && s.Projection != "full":
		return fmt.Errorf("unknown projection %q: choose k or full", s.Projection)
	case s.FullFrom > 0 && s.Projection != "full":
		return fmt.Errorf("the full projection is to start in round %d, but the projection is not full", s.FullFrom)
	}
	return s.Unused(name)
}

// Unused returns an error that names a field that none of the methods has a use for, if
// one is set.
func (s Schedule) Unused(methods ...string) error {
	set := reflect.ValueOf(s)
	drops := func(field int, methods ...string) bool {
		return !set.Field(field).Equal(reflect.ValueOf(s.For(methods...)).Field(field))
	}
	for field := range set.NumField() {
		if drops(field, methods...) {
			takers := slices.DeleteFunc(Methods(), func(name string) bool { return drops(field, name) })
			return fmt.Errorf("the setting %s is for %s, and not for %s",
				set.Type().Field(field).Name, strings.Join(takers, ", "), strings.Join(methods, ", "))
		}
	}
	return nil
}
