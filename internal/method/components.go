package method

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/presolve"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
	"github.com/taut-mrf/taut/mrf"
)

// A component with fewer labellings is no burden to a search of the rest.
const fewLabellings = 1 << 16

// component is a part of the problem that is solved as a model of its own.
type component struct {
	variables []int32
	run       *autoRun // nil before it begins, and once it has ended
	bound     float64
	ended     bool
}

// components returns those of the problem, with the small ones as one, if two or more are large.
// They start afresh, so after pruning that must also halve the largest.
func (r *autoRun) components() (parts []*component) {
	p, isFirst := r.problem, r.splitTried == nil
	r.splitTried = p
	_, members := graph.Components(slices.Repeat([]bool{true}, int(p.Variables())), p.Neighbours)
	var small []int32
	for _, variables := range members {
		labellings := 1.0
		for _, v := range variables {
			labellings *= float64(p.Labels[v])
		}
		switch {
		case !isFirst && 2*len(variables) > len(p.Labels):
			return nil
		case labellings < fewLabellings:
			small = append(small, variables...)
		default:
			parts = append(parts, &component{variables: variables})
		}
	}
	if len(parts) < 2 {
		return nil
	}
	if slices.Sort(small); len(small) > 0 {
		parts = append(parts, &component{variables: small})
	}
	return parts
}

// solveApart gives each component a run of its own once search is needed, since one search of
// them all would take the product of their times. They take turns, so that all make progress.
func (r *autoRun) solveApart(ctx context.Context) {
	if r.over(ctx) || r.rules&presolve.Components == 0 || r.splitTried == r.problem || !r.shouldSearch() ||
		r.spare() < r.state.Bytes() || !r.record.Resolves(r.ceiling()) {
		return
	}
	parts, labels, unreported := r.components(), slices.Clone(r.best), int64(0)
	report := func() {
		var bound numeric.Sum
		bound.Add(r.problem.Floor)
		for _, c := range parts {
			bound.Add(c.bound)
		}
		r.take(labels, r.problem)
		r.record.Raise(problem.Certain(&bound))
		unreported = 0
	}
	for left := slices.Clone(parts); len(left) > 0 && !r.over(ctx); report() {
		for i := 0; i < len(left) && !r.over(ctx); i++ {
			if unreported += r.advance(ctx, left[i], labels); unreported > reviewWork*16*int64(r.problem.Factors()) {
				report()
			}
		}
		left = slices.DeleteFunc(left, func(c *component) bool { return c.ended })
	}
}

// advance gives a component some turns, and writes its best labelling into that of the whole.
func (r *autoRun) advance(ctx context.Context, c *component, labels []int32) (work int64) {
	if c.run == nil {
		c.run = beginAuto(ctx, r.jobFor(c.variables, labels))
	}
	run, counted := c.run, c.run.record.Iterations()
	run.record.Allow(counted + min(r.record.Left(), math.MaxInt-counted))
	for !run.over(ctx) && work < leastProofTurn+run.state.Work()/proofTurnShare {
		before := run.state.Work()
		run.takeTurn(ctx)
		work += run.state.Work() - before
	}
	r.record.Count(run.record.Iterations() - counted)
	for i, label := range run.record.Labels() {
		labels[c.variables[i]] = int32(label)
	}
	if c.bound, c.ended = run.record.Bound(), run.record.Proved() || run.givesUp(); c.ended {
		c.run = nil
	}
	return work
}

func (r *autoRun) jobFor(variables, labels []int32) Job {
	start := make([]int, len(variables))
	for i, v := range variables {
		start[i] = int(labels[v])
	}
	job := partJob(r.problem.Model(variables), start, r.threads, r.random.Uint64())
	job.StopAtStall, job.Without = r.stopAtStall, presolve.All&^r.rules
	if r.memory < Unlimited/2 {
		job.SpareMemory = (r.spare() - r.state.Bytes()) / int64(r.problem.Entries()) * int64(job.Problem.Entries())
	}
	return job
}

// partJob returns a job with a record of its own, for a model that is a part of another.
func partJob(model *mrf.Model, start []int, threads int, seed uint64) Job {
	scale := problem.NewScale(model).ForPart()
	job := Job{Scale: scale, Record: record.New(scale, 0, func(*record.Record) {}), Start: start, Threads: threads, Seed: seed, SpareMemory: Unlimited}
	job.makeProblem()
	return job
}
