package taut

import (
	"fmt"
	"slices"

	"github.com/taut-mrf/taut/internal/method"
)

// LPQP holds what the methods lpqp and lpqp-tree take and give beyond their [Schedule].
type LPQP struct {
	// Forests are those of lpqp-tree. They may overlap, and must cover every pair of
	// variables that has a factor. nil asks for the rows and columns of a grid, or else
	// few forests, with equal weights that sum to 1.
	Forests []Forest
	// Marginals asks for Result.Marginals.
	Marginals bool
	// Observe, if not nil, is called on Solve's goroutine after each step of the
	// concave-convex procedure.
	Observe func(Step)
}

// Forest is a set of pairs without a cycle. The penalty on a pair is ρ times the total
// weight of the forests that hold it.
type Forest struct {
	Weight float64
	Edges  [][2]int // of variables
}

// Step is where a step of the concave-convex procedure ended.
type Step struct {
	Rho float64
	// Objective is the expected energy plus the penalty.
	Objective float64
	// Disagreement is how far the marginals are from consistent; see Schedule.InnerTolerance.
	Disagreement float64
	// Marginals is as in [Result], and nil unless LPQP.Marginals is set. It may be kept.
	Marginals [][]float64
}

func (l LPQP) check(name string) error {
	switch {
	case l.Forests != nil && name != "lpqp-tree":
		return fmt.Errorf("%s has no use for forests, which suit lpqp-tree", name)
	case (l.Marginals || l.Observe != nil) && name != "lpqp" && name != "lpqp-tree":
		return fmt.Errorf("%s has no marginals: use lpqp or lpqp-tree", name)
	}
	for i, forest := range l.Forests {
		if !(forest.Weight >= 1e-9 && forest.Weight <= 1e9) {
			return fmt.Errorf("forest %d has the weight %v, but needs one from 1e-9 to 1e9", i, forest.Weight)
		}
	}
	return nil
}

func (l LPQP) forJob(observe func(method.Step)) (job method.LPQP) {
	for _, forest := range l.Forests {
		job.Forests = append(job.Forests, method.Forest{Weight: forest.Weight, Edges: slices.Clone(forest.Edges)})
	}
	if l.Marginals || l.Observe != nil {
		job.Marginals, job.Observe = l.Marginals, observe
	}
	return job
}
