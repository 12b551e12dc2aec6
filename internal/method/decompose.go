package method

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/bpsp"
	"github.com/taut-mrf/taut/internal/primal"
	"github.com/taut-mrf/taut/internal/problem"
)

// The settings of Dong et al. (2013).
const (
	paperIterations, paperRounds               = 1100, 7
	paperFirstIterations, paperRoundIterations = 200, 100
)

// Our own, tuned on their kind of grid with other seeds than the benchmarks'.
const (
	warmSweeps  = 20 // of message passing, which climbs faster at first
	roundLength = 24
	cooling     = 0.84
	// Steps grow if a round gains this part of their noise.
	travel = 0.3
)

const (
	// Steps shorten while their swinging costs this part of the gap.
	leastNoise = 0.01
	// It starts over while that closes this part of the gap, and rounds are not too long.
	reheatGain, maxRoundLength = 0.1, 1 << 10
	// Steps this much shorter than the first could not move a new subproblem far enough.
	coldSteps = 64
	// The trees' solution becomes a labelling once in this many iterations.
	iterationsPerLabelling = 16
)

// treeRun is the state of the methods that take subgradient steps.
type treeRun struct {
	*ascent
	job Job
	// tighten is nil for trees alone.
	tighten func(r *treeRun, ctx context.Context, round int, marginals [][]float64)

	trees   *bpsp.Decomposition
	highest float64 // bound
	steps   int     // since the last subproblem was added
	stuck   bool    // no step is possible
}

// subgradient is dual decomposition into trees (Komodakis et al. 2011).
func subgradient(ctx context.Context, job Job) error { return (&treeRun{job: job}).run(ctx) }

func (r *treeRun) run(ctx context.Context) error {
	// The averaged primal is as large as the tables, and planar subproblems need a copy.
	copies := int64(1)
	if r.tighten != nil {
		copies++
	}
	if err := r.job.reserve(copies * r.job.tableBytes()); err != nil {
		return err
	}
	switch r.ascent = newAscent(ctx, r.job); {
	case r.over(ctx):
	case r.job.Step > 0:
		r.runAsInPaper(ctx)
	default:
		r.runAnnealed(ctx)
	}
	return nil
}

func (r *treeRun) runAsInPaper(ctx context.Context) {
	if r.job.Iterations == 0 && r.job.Rounds == 0 {
		r.job.Iterations, r.job.Rounds = paperIterations, paperRounds
		r.record.Allow(paperIterations)
	}
	r.trees = bpsp.New(r.problem, r.threads)
	rule := plainSteps{min(r.record.Excess(r.job.Step), problem.Huge)}
	r.iterate(ctx, rule, cmp.Or(r.job.FirstIterations, paperFirstIterations))
	for round := 1; r.beginRound(ctx, round, true); round++ {
		r.iterate(ctx, rule, cmp.Or(r.job.RoundIterations, paperRoundIterations))
	}
}

// runAnnealed starts from message passing, and shortens its steps round by round
// while they mostly swing. Once they are too short to matter it starts over, with
// rounds twice as long, for as long as that pays.
func (r *treeRun) runAnnealed(ctx context.Context) {
	r.start(ctx)
	for afresh := true; afresh && !r.over(ctx); afresh = !r.over(ctx) && r.forbidHugeCosts() {
		if r.climb(ctx, warmSweeps); !r.over(ctx) {
			r.round(nil)
		}
	}
	if r.over(ctx) {
		return
	}
	r.trees, r.highest = bpsp.New(r.problem, r.threads), r.bound
	r.trees.Adopt(r.state.Handed)
	hot := r.typicalSlack()
	r.state = nil
	rule, length, atReheat := &heavySteps{size: hot}, roundLength, r.highest
	r.iterate(ctx, rule, cmp.Or(r.job.FirstIterations, length))
	for round := 1; r.beginRound(ctx, round, rule.size > hot/coldSteps || r.job.Rounds > 0); round++ {
		before := r.highest
		r.iterate(ctx, rule, cmp.Or(r.job.RoundIterations, length))
		// Swinging keeps the bound below its optimum by a small part of noise.
		noise, gap := rule.size*rule.swing, r.record.GapTo(r.highest)
		switch {
		case r.highest-before > travel*noise && rule.size < problem.Huge:
			rule.size /= cooling
		case noise > leastNoise*gap && rule.size > 0x1p-48*hot:
			rule.size *= cooling
		case gap <= stallOfBound*r.highest || length > maxRoundLength,
			length > roundLength && (r.highest-atReheat <= reheatGain*gap || r.record.Labels() == nil):
			return
		default:
			rule.size, length, atReheat = hot/4, 2*length, r.highest
		}
	}
}

// typicalSlack says how far the multipliers have to move: half the gap between the
// best labelling and the state lies in slacks at least this large.
func (r *treeRun) typicalSlack() float64 {
	var slacks []float64
	total := 0.0
	r.state.Slacks(r.best, 0, func(_ []int32, slack float64) {
		if slack < problem.Huge {
			slacks, total = append(slacks, slack), total+slack
		}
	})
	slices.Sort(slacks)
	below := 0.0
	for _, slack := range slacks {
		if below += slack; 2*below >= total {
			return slack
		}
	}
	return cmp.Or(r.largest, 1)
}

// beginRound rounds the averaged primal, and tightens if that is wanted and the
// schedule allows. It reports whether to go on.
func (r *treeRun) beginRound(ctx context.Context, round int, wanted bool) bool {
	if r.stuck || r.record.Done() || ctx.Err() != nil {
		return false
	}
	r.trees.UseAverage(func(marginals [][]float64) {
		primal.RoundMarginals(r.problem, marginals, r.rounded)
		r.consider(r.rounded)
		if r.job.beginsRound(round) && wanted && r.tighten != nil && !r.over(ctx) {
			r.tighten(r, ctx, round, marginals)
		}
	})
	return !r.over(ctx)
}

func (r *treeRun) iterate(ctx context.Context, rule stepRule, iterations int) {
	for i := 1; i <= iterations && !r.over(ctx) && !r.stuck; i++ {
		bound, err := r.trees.Solve(ctx)
		if r.stuck = err != nil; r.stuck {
			return
		}
		r.raise(bound, 1)
		if r.highest = max(r.highest, bound); math.IsInf(bound, 1) {
			return
		}
		// If all subproblems agree, their labelling is optimal.
		r.stuck = !slices.ContainsFunc(r.trees.Subgradient, func(slope float64) bool { return slope != 0 })
		if count := r.record.Iterations(); r.stuck || count%iterationsPerLabelling == 1 || r.record.Left() == 0 {
			r.trees.Labels(r.rounded, count/iterationsPerLabelling)
			r.consider(r.rounded)
		}
		r.steps++
		r.trees.Accumulate(rule.step(r.trees, r.steps, float64(i)/float64(iterations)))
	}
}

// add adds a subproblem, if it is new and the memory allows.
func (r *treeRun) add(ctx context.Context, sub bpsp.Subproblem) bool {
	if ctx.Err() != nil || r.trees.Bytes() > r.memory || !r.trees.Add(sub) {
		return false
	}
	r.steps = 0
	return true
}
