package method

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/eliminate"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/primal"
)

// onEachThread has every thread change a copy of the best labelling, and keeps what is
// good in them. It returns the longest work, and that of the fusions.
func (r *autoRun) onEachThread(ctx context.Context, change func(thread int, labels []int32, random *rand.Rand) int64) int64 {
	const bytesPerThread = 1 << 20
	threads := int(max(1, min(int64(r.threads), r.spare()/(bytesPerThread+r.state.Bytes()/8))))
	results, works, seed := make([][]int32, threads), make([]int64, threads), r.random.Uint64()
	parallel.For(threads, threads, func(_, thread int) {
		results[thread] = slices.Clone(r.best)
		works[thread] = change(thread, results[thread], rand.New(rand.NewPCG(seed, uint64(thread))))
	})
	work := slices.Max(works)
	for _, labels := range results {
		work += r.fuse(ctx, labels)
	}
	return work
}

func (r *autoRun) eliminator(thread int) *eliminate.Eliminator {
	const mostEntries, bytesPerEntry = 1 << 24, 32
	if r.eliminators[thread] == nil {
		r.eliminators[thread] = eliminate.New(r.problem)
	}
	r.eliminators[thread].Budget = int(min(mostEntries, r.spare()/bytesPerEntry/int64(r.threads)))
	return r.eliminators[thread]
}

// fuse is consider, and then solves where the labelling still differs from the best.
func (r *autoRun) fuse(ctx context.Context, labels []int32) (work int64) {
	if r.consider(labels); r.over(ctx) {
		return 0
	}
	fused := slices.Clone(r.best)
	work = primal.FuseExactly(r.eliminator(0), fused, labels, r.random)
	r.consider(fused)
	return work
}

// anneal reheats the best labelling. No one temperature suits all models, so each run
// draws its own, as a multiple of the typical barrier.
func (r *autoRun) anneal(ctx context.Context, budget int64) int64 {
	const coolest, span, cold = 0.35, 24, 0.07
	if r.measure(); r.annealer == nil {
		r.annealer = primal.NewAnnealer(r.problem, cmp.Or(min(4*r.largest, r.record.Ceiling()), 1), r.random)
	}
	return r.onEachThread(ctx, func(_ int, labels []int32, random *rand.Rand) int64 {
		return r.annealer.Run(ctx, labels, coolest*math.Pow(span, random.Float64()), cold, budget, random)
	})
}

// solveBlocks solves patches around the unsettled variables. Half the time it starts
// from the state's last rounding, whose best parts are then fused in.
func (r *autoRun) solveBlocks(ctx context.Context, budget int64) int64 {
	unsettled, count := r.unsettled(0)
	var seeds []int32
	for v, is := range unsettled {
		if is || count == 0 {
			seeds = append(seeds, int32(v))
		}
	}
	turn := r.random.IntN(2)
	return r.onEachThread(ctx, func(thread int, labels []int32, random *rand.Rand) int64 {
		if (thread+turn)%2 == 1 {
			copy(labels, r.rounded)
		}
		return primal.SolveBlocks(ctx, r.eliminator(thread), labels, seeds, budget, random)
	})
}

// roundConfidently reads the state as marginals, at a temperature drawn around the gap
// per variable, and rounds those. Only a new state gives much that is new, so it
// charges for a whole turn.
func (r *autoRun) roundConfidently(ctx context.Context, budget int64) int64 {
	if r.raise(r.state.Bound(), 0); r.over(ctx) { // the gauge needs a finite one
		return budget
	}
	temperature := r.gap() / float64(r.problem.Variables()) * math.Exp(2*r.random.NormFloat64()-1)
	if !(temperature > 0) || 16*int64(r.problem.Entries()) > r.spare() {
		return budget
	}
	labels := make([]int32, len(r.best))
	primal.RoundMarginals(r.problem, r.state.NewGauge().Marginals(temperature), labels)
	return max(budget, r.fuse(ctx, labels))
}
