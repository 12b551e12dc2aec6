// Package bpsp is the dual decomposition of Dong et al. (2013): trees that cover a
// pairwise problem, and binary planar subproblems that tighten it.
//
// Each tree has its edges' tables, an even share of its variables' costs, and a
// multiplier for each label; a variable's multipliers sum to 0 over its trees. A
// planar subproblem has a multiplier for each edge, which it pays if it cuts the
// edge, and which the edge's tree gets back if its labels do. So all subproblems
// together charge a labelling its cost, and their minima sum to a lower bound.
package bpsp

import (
	"context"
	"math"
	"sync"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/planarity"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

// Decomposition serves one goroutine, and solves its subproblems on several.
type Decomposition struct {
	// Multipliers are those of the trees, and then of each planar subproblem. Any
	// values give a valid bound.
	Multipliers []float64
	// Subgradient is laid out likewise, and projected as in equations 5 and 6.
	Subgradient []float64

	problem  *problem.Problem
	graph    *graph.Graph
	isPlanar func() bool
	threads  int

	trees
	planars []*planar
	terms   [][]term // by edge

	average     [][]float64 // by factor: Σ weight·marginals
	totalWeight float64
}

// New returns the decomposition into trees of a problem whose arity is at most 2.
func New(p *problem.Problem, threads int) *Decomposition {
	d := &Decomposition{problem: p, graph: graph.New(p.Variables(), p.Edges()), threads: threads}
	d.isPlanar = sync.OnceValue(func() bool { return planarity.IsPlanar(d.graph) })
	d.terms = make([][]term, len(d.graph.Edges))
	d.plantTrees()
	d.Multipliers, d.Subgradient = make([]float64, len(d.beliefs)), make([]float64, len(d.beliefs))
	return d
}

// Solve minimises every subproblem and sets the subgradient. It returns the dual
// function of equation 4, less every rounding error, as a bound on the excess.
func (d *Decomposition) Solve(ctx context.Context) (float64, error) {
	work := d.treeWork
	for _, s := range d.planars {
		s.round(d.Multipliers)
		work += s.work()
	}
	parallel.For(parallel.Threads(d.threads, work), len(d.planars)+len(d.groves), func(_, task int) {
		if task < len(d.planars) {
			d.planars[task].solve(ctx)
		} else {
			d.solveGrove(&d.groves[task-len(d.planars)])
		}
	})

	var sum numeric.Sum
	sum.Add(d.problem.Floor)
	for i := range d.groves {
		sum.Add(d.groves[i].least)
	}
	if math.IsInf(sum.Value(), 1) {
		return math.Inf(1), nil
	}
	sum.Add(d.compareCopies())
	for _, s := range d.planars {
		if s.err != nil {
			return 0, s.err
		}
		sum.Add(s.least)
		d.compareCuts(s)
	}
	return problem.Certain(&sum), nil
}

// Labels writes a labelling from the last solve. A variable takes its label in one
// of its trees; successive values of turn go through them all.
func (d *Decomposition) Labels(labels []int32, turn int) {
	for v := range labels {
		copies := d.copiesOf(int32(v))
		labels[v] = d.nodes[copies[turn%len(copies)]].label
	}
}

// Accumulate adds the trees' last solutions to the averaged primal of equation 9.
func (d *Decomposition) Accumulate(weight float64) {
	p := d.problem
	if d.average == nil {
		d.average = problem.LaidOut[float64](p)
	}
	for i := range d.nodes {
		n := &d.nodes[i]
		d.average[n.Vertex][n.label] += weight * n.share
		if n.Parent >= 0 {
			first, last := d.labelsOf(n.Edge)
			d.average[p.Variables()+n.Edge][int(first)*p.Width(d.graph.Edges[n.Edge][1])+int(last)] += weight
		}
	}
	d.totalWeight += weight
}

// UseAverage calls use with the averaged primal, laid out like the problem's tables,
// and starts a new average. [Decomposition.Accumulate] must have been called since.
func (d *Decomposition) UseAverage(use func(marginals [][]float64)) {
	for _, table := range d.average {
		for i := range table {
			table[i] /= d.totalWeight
		}
	}
	use(d.average)
	for _, table := range d.average {
		clear(table)
	}
	d.totalWeight = 0
}

// TreeMultipliers returns how many of the multipliers belong to the trees.
func (d *Decomposition) TreeMultipliers() int { return len(d.beliefs) }

// Bytes estimates the memory of the decomposition and a step rule, without the
// averaged primal and the adjusted tables, each of which is as large as the problem's.
func (d *Decomposition) Bytes() int64 {
	const perNode, perMultiplier, perPlanarEdge = 120, 32, 500
	return perNode*int64(len(d.nodes)) + perMultiplier*int64(len(d.Multipliers)) + perPlanarEdge*int64(len(d.Multipliers)-len(d.beliefs))
}
