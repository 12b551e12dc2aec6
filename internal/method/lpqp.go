package method

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/graph/forest"
	"github.com/taut-mrf/taut/internal/lpqp"
	"github.com/taut-mrf/taut/internal/primal"
	"github.com/taut-mrf/taut/internal/problem"
)

// LPQP is taut.LPQP, which explains the fields.
type LPQP struct {
	Forests   []Forest
	Marginals bool
	Observe   func(Step)
}

// Forest is taut.Forest.
type Forest struct {
	Weight float64
	Edges  [][2]int
}

// Step is taut.Step.
type Step struct {
	Rho, Objective, Disagreement float64
	Marginals                    [][]float64
}

const (
	// The first ρ and the objective's tolerance are in typical costs. They and the inner
	// tolerances were tuned on the authors' kind of grid; the rest are the authors' own.
	firstRho, rhoGrowth    = 0.14, 1.5
	maxCCCPSteps, maxInner = 60, 300
	entropyTolerance       = 1e-3
	// Forests that still disagree lead to a worse labelling than messages that do.
	innerTolerance, treeTolerance = 3e-3, 1e-3
	objectiveTolerance            = 1e-5
	boundSweeps                   = 30
	// Past this many times the largest cost, a larger ρ changes nothing.
	lastRho = 1e3
)

func lpqpUniform(ctx context.Context, job Job) error {
	job.InnerTolerance = cmp.Or(job.InnerTolerance, innerTolerance)
	return runLPQP(ctx, job, func(a *ascent) *lpqp.Solver { return lpqp.Uniform(a.problem, a.threads, a.random) })
}

func lpqpTree(ctx context.Context, job Job) error {
	cover, weights, err := coverOf(job.Problem, job.Forests)
	if err != nil {
		return err
	}
	job.InnerTolerance = cmp.Or(job.InnerTolerance, treeTolerance)
	// Forests may overlap, and each node has its records and about sixteen rows.
	for _, node := range cover {
		job.SpareMemory -= 300 + 16*8*int64(job.Problem.Width(node.Vertex))
	}
	return runLPQP(ctx, job, func(a *ascent) *lpqp.Solver { return lpqp.Trees(a.problem, cover, weights, a.threads, a.random) })
}

// coverOf checks the forests that were given, or finds some.
func coverOf(p *problem.Problem, given []Forest) (cover []forest.Node, weights []float64, err error) {
	g := graph.New(p.Variables(), p.Edges())
	if len(given) == 0 {
		cover = forest.Cover(g)
		count := 1
		for _, node := range cover {
			count = max(count, int(node.Forest)+1)
		}
		return cover, slices.Repeat([]float64{1 / float64(count)}, count), nil
	}
	forests, covered := make([][]int32, len(given)), make([]bool, len(g.Edges))
	for i, f := range given {
		weights = append(weights, f.Weight)
		for _, ends := range f.Edges {
			u, uExists := p.VariableFor(ends[0])
			v, vExists := p.VariableFor(ends[1])
			if !uExists || !vExists {
				return nil, nil, fmt.Errorf("forest %d joins the variables %d and %d, but the model lacks one: they count from 0", i, ends[0], ends[1])
			}
			if u >= 0 && v >= 0 && p.Pair(u, v) < 0 {
				return nil, nil, fmt.Errorf("forest %d joins the variables %d and %d, but no factor does", i, ends[0], ends[1])
			}
			if u >= 0 && v >= 0 { // or else evidence has fixed one
				edge := p.Pair(u, v) - p.Variables()
				forests[i], covered[edge] = append(forests[i], edge), true
			}
		}
	}
	if e := slices.Index(covered, false); e >= 0 {
		return nil, nil, fmt.Errorf("no forest joins the variables %d and %d, but a factor does", p.ModelVariable(g.Edges[e][0]), p.ModelVariable(g.Edges[e][1]))
	}
	cover, cyclic := forest.Given(g, forests)
	if cyclic >= 0 {
		return nil, nil, fmt.Errorf("forest %d has a cycle, or a pair twice", cyclic)
	}
	return cover, weights, nil
}

// lpqpRun is the state of either variant.
type lpqpRun struct {
	*ascent
	job    Job
	solver *lpqp.Solver
	inner  int // iterations that the last convex problem took
}

func runLPQP(ctx context.Context, job Job, begin func(*ascent) *lpqp.Solver) error {
	// Each table is kept both ways round, as costs and as their exponentials.
	const bytesPerFactor = 300
	if err := job.reserve(4*job.tableBytes() + bytesPerFactor*int64(job.Problem.Factors())); err != nil {
		return err
	}
	r := &lpqpRun{ascent: newAscent(ctx, job), job: job}
	if r.start(ctx); r.over(ctx) {
		return nil
	}
	r.measure()
	if r.solver = begin(r.ascent); r.over(ctx) {
		return nil
	}
	typical := min(problem.Huge, cmp.Or(r.solver.Typical(), r.largest, 1))
	// Within these limits no cost over ρ overflows.
	limited := func(rho float64) float64 { return max(1e-250, 1e-100*r.largest, min(rho, problem.Huge)) }
	rho := limited(cmp.Or(r.record.Excess(job.Rho), firstRho*typical))
	tolerance := cmp.Or(job.ObjectiveTolerance, objectiveTolerance) * typical * float64(r.problem.Variables())
	settled := math.Inf(-1) // the objective under the last ρ
	for round := 1; ; round++ {
		m := r.descend(ctx, rho, tolerance)
		primal.RoundByExpectation(r.problem, r.solver.Marginals, 2*r.costliest+1, r.rounded)
		r.consider(r.rounded)
		// If a larger ρ has not raised the objective, the penalty is 0.
		if m.Entropy < cmp.Or(job.EntropyTolerance, entropyTolerance) || math.Abs(m.Objective-settled) <= tolerance/64 || rho >= min(lastRho*r.largest, problem.Huge) {
			return nil
		}
		if r.over(ctx) {
			return nil
		}
		if round == job.Rounds {
			r.record.Allow(0)
			return nil
		}
		rho, settled = limited(rho*cmp.Or(job.RhoGrowth, rhoGrowth)), m.Objective
	}
}

// descend runs the concave-convex procedure under one ρ.
func (r *lpqpRun) descend(ctx context.Context, rho, tolerance float64) (m lpqp.Measurement) {
	m.Objective = math.Inf(1)
	for step, lastGain := 0, 0.0; step < maxCCCPSteps && !r.over(ctx); step++ {
		before, isFirst := m.Objective, r.record.Iterations() == 0
		r.solver.Linearise(rho)
		if m = r.solveConvex(ctx); r.job.Observe != nil {
			seen := Step{Rho: rho / r.record.Excess(1), Objective: r.record.EnergyOf(m.Objective), Disagreement: m.Disagreement}
			if r.job.Marginals {
				seen.Marginals = r.problem.LiftMarginals(r.solver.Marginals)
			}
			r.job.Observe(seen)
		}
		if isFirst {
			r.boundByMessages(ctx)
		}
		// Gains that are small but growing are the way out of a saddle. A loss shows that
		// the last convex problem was not quite solved.
		gain := before - m.Objective
		if step > 1 && math.Abs(gain) < tolerance && gain <= lastGain {
			break
		}
		lastGain = gain
	}
	return m
}

func (r *lpqpRun) solveConvex(ctx context.Context) (m lpqp.Measurement) {
	// Measuring is dear, so it first waits for most of what the last problem took.
	for done, burst := 0, max(3, 2*r.inner/3); ; burst = max(2, done/3) {
		for ; burst > 0 && done < maxInner && (done == 0 || !r.over(ctx)); burst-- {
			r.solver.Iterate()
			r.record.Count(1)
			done++
		}
		// Once most variables are decided, a mean would hide a few that are far apart.
		m = r.solver.Measure()
		if m.Disagreement <= r.job.InnerTolerance*max(0.01, min(1, 2*m.Entropy)) || done == maxInner || r.over(ctx) {
			r.inner = done
			return m
		}
	}
}

// boundByMessages evaluates the messages at zero temperature on the problem's own
// costs, and sweeps from there to take out what the temperature cost. Only the first
// convex problem's are of use: later ones answer to unary costs that lean to one labelling.
func (r *lpqpRun) boundByMessages(ctx context.Context) {
	r.state.Replace(r.solver.Messages)
	r.raise(r.state.Bound(), 0)
	r.climb(ctx, boundSweeps)
}
