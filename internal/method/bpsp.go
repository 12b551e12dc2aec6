package method

import (
	"cmp"
	"context"
	"math"

	"github.com/taut-mrf/taut/internal/bpsp"
	"github.com/taut-mrf/taut/internal/cycle"
)

const (
	// Weak cycles make a subproblem large and its subgradient noisy, so they wait.
	firstViolation, lastViolation, violationDecay = 0.54, 0.1, 0.83
	// The paper takes all, but an average of a hundred solutions resolves no less.
	paperViolation = 0.01

	// A round packs another subproblem while this part of its cycles is left over.
	manyLeft        = 0.7
	defaultPerRound = 4
)

// bpspMap is Yarkony et al. (2011): each round adds the planar subproblem that sets
// the current solution against all other labels.
func bpspMap(ctx context.Context, job Job) error {
	return (&treeRun{job: job, tighten: (*treeRun).addAroundSolution}).run(ctx)
}

func (r *treeRun) addAroundSolution(ctx context.Context, round int, _ [][]float64) {
	r.trees.Labels(r.rounded, round)
	r.add(ctx, r.trees.AroundLabelling(r.rounded, r.random.IntN(int(r.problem.Factors())+1)))
}

// bpspSep is Algorithm 1 of Dong et al. (2013): each round packs violated cycles into
// a planar subproblem.
func bpspSep(ctx context.Context, job Job) error {
	if job.Step > 0 {
		job.Projection, job.PerRound = cmp.Or(job.Projection, "k"), cmp.Or(job.PerRound, 1)
		job.LeastViolation = cmp.Or(job.LeastViolation, paperViolation)
	}
	job.SpareMemory -= cycle.Bytes(job.Problem)
	return (&treeRun{job: job, tighten: (*treeRun).packViolated}).run(ctx)
}

// packViolated is steps 4 to 7 of Algorithm 1.
func (r *treeRun) packViolated(ctx context.Context, round int, marginals [][]float64) {
	req := cycle.Request{
		Full:    r.job.Projection == "full" && round >= r.job.FullFrom,
		Least:   cmp.Or(r.job.LeastViolation, max(lastViolation, firstViolation*math.Pow(violationDecay, float64(round-1)))),
		Threads: r.threads,
	}
	cycles := cycle.Separate(ctx, r.problem, marginals, req)
	if len(cycles) == 0 && r.job.Projection == "" {
		req.Full = true
		cycles = cycle.Separate(ctx, r.problem, marginals, req)
	}
	few := int(manyLeft * float64(len(cycles)))
	if r.job.PerRound > 0 {
		few = 0
	}
	for range cmp.Or(r.job.PerRound, defaultPerRound) {
		if len(cycles) <= few || ctx.Err() != nil {
			return
		}
		var sub bpsp.Subproblem
		if sub, cycles = r.trees.Pack(cycles); !r.add(ctx, sub) {
			return
		}
	}
}
