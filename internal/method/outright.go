package method

import (
	"context"

	"github.com/taut-mrf/taut/internal/buckets"
	"github.com/taut-mrf/taut/internal/exact"
	"github.com/taut-mrf/taut/internal/presolve"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// A sweep reads a table once for each pair of its variables. If that is this often on average,
	// elimination may do the work of a few sweeps first.
	manyReads = 64
	// A problem is narrow if elimination makes at most so many entries for each of its own, and for
	// each factor. A patch of it tells.
	narrowPerEntry, narrowPerFactor, patchVariables = 8, 400, 256
	// With fewer factors, the provers soon find that out by themselves.
	narrowFrom = 1 << 15
)

// solveOutright solves a forest, a narrow model of large factors, or a submodular, narrow or planar Ising model.
func (r *autoRun) solveOutright(ctx context.Context) {
	if !r.over(ctx) {
		labels, bound := exact.Forest(ctx, r.problem)
		if labels != nil {
			r.record.Offer(r.problem.Lift(labels))
		}
		if r.record.Raise(bound); labels != nil && !r.over(ctx) {
			r.consider(labels)
		}
	}
	r.eliminate(ctx, largeFactorWork(r.problem))
	if r.rules&presolve.Submodular != 0 && !r.over(ctx) {
		if labels, bound := presolve.MinimumCut(ctx, r.problem); labels != nil {
			r.take(labels, r.problem)
			r.record.Raise(bound)
		}
	}
	if r.problem.HasSpins() {
		r.solveIfNarrow(ctx)
	}
	if !r.over(ctx) {
		if labels := exact.Planar(ctx, r.problem, r.record); labels != nil && !r.over(ctx) {
			r.consider(labels)
		}
	}
}

// solveIfNarrow tries only once.
func (r *autoRun) solveIfNarrow(ctx context.Context) {
	if !r.narrowTried && !r.over(ctx) {
		r.narrowTried = true
		r.eliminate(ctx, r.narrowWork(ctx))
	}
}

// largeFactorWork returns what elimination may do before any sweep, or 0.
func largeFactorWork(p *problem.Problem) int64 {
	reads := int64(0)
	for f, table := range p.Tables {
		arity := len(p.Scope(int32(f)))
		reads += int64(arity * arity * len(table))
	}
	if reads <= manyReads*int64(p.Entries()) {
		return 0
	}
	return 4 * reads
}

// narrowWork returns ample work to eliminate a problem that looks narrow, or 0.
func (r *autoRun) narrowWork(ctx context.Context) int64 {
	const patchWork, workPerEntry = 1 << 20, 64
	entries := func(p *problem.Problem) int64 {
		return narrowPerEntry*int64(p.Entries()) + narrowPerFactor*int64(p.Factors())
	}
	if r.problem.Factors() < narrowFrom {
		return 0
	}
	patch := r.problem.Patch(patchVariables)
	if order, _ := buckets.FindOrder(ctx, patch, float64(entries(patch)), patchWork, 1, r.random); order == nil {
		return 0
	}
	return workPerEntry * entries(r.problem)
}

// eliminationEffort is for an attempt that needs no state, and no search.
func (r *autoRun) eliminationEffort(work int64) exact.Effort {
	const reach = 0.9
	memory := r.memory
	if r.state != nil {
		memory -= r.state.Bytes()
	}
	return exact.Effort{Work: work, Memory: min(memory, 1<<31+buckets.Bytes(r.problem)), Threads: r.threads, Random: r.random, Reach: reach}
}

func (r *autoRun) eliminate(ctx context.Context, work int64) {
	if work == 0 || r.over(ctx) {
		return
	}
	out := exact.ByBuckets(ctx, r.problem, nil, r.ceiling(), r.record.Target(), r.eliminationEffort(work))
	if out.Labels != nil {
		r.take(out.Labels, r.problem)
	}
	r.raiseTo(out.Bound)
}
