package primal

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/problem"
)

// Annealer runs simulated annealing on one problem. Runs may go on at once.
type Annealer struct {
	problem *problem.Problem
	spins   *spinGraph // nil unless the problem has that form
	general *factorGraph
	never   float64 // stands for costs above it
	// noise holds quantiles, in random order: exponential for spins, and else Gumbel.
	noise []float64
}

// walker is a labelling, with the cost of each change kept up to date.
type walker interface {
	// sweep offers each variable a change, and returns the work done.
	sweep(temperature float64, noise []float64, random *rand.Rand) int64
	// barrier returns the cost of the cheapest change to a variable.
	barrier(v int32) float64
}

const noiseSize = 1 << 11

// NewAnnealer treats costs above never as equal to it.
func NewAnnealer(p *problem.Problem, never float64, random *rand.Rand) *Annealer {
	a := &Annealer{problem: p, never: never}
	if p.HasSpins() && !p.Forbids() {
		a.spins = newSpinGraph(p.Spins(never))
	} else {
		a.general = newFactorGraph(p)
	}
	for _, i := range random.Perm(noiseSize) {
		x := -math.Log((float64(i) + 0.5) / noiseSize)
		if a.spins == nil {
			x = math.Log(x)
		}
		a.noise = append(a.noise, x)
	}
	// A row may start anywhere.
	for i := range slices.Max(p.Labels) {
		a.noise = append(a.noise, a.noise[i])
	}
	return a
}

// Run heats the labelling and cools it again, in about the given work, which it returns.
// The temperatures are multiples of the median barrier around the labelling. Forbidden
// entries have a price, drawn for each run, and those still chosen are then repaired.
func (a *Annealer) Run(ctx context.Context, labels []int32, hot, cold float64, budget int64, random *rand.Rand) (work int64) {
	if a.spins != nil {
		return a.cool(ctx, a.spins.walk(labels), hot, cold, budget, random)
	}
	w := a.general.walk(labels, a.never, a.never*math.Exp2(-5*random.Float64()))
	if len(w.broken) == 0 {
		work = a.cool(ctx, w, hot, cold, budget, random)
	}
	return work + w.repair(ctx, budget, random)
}

func (a *Annealer) cool(ctx context.Context, w walker, hot, cold float64, budget int64, random *rand.Rand) (work int64) {
	var barriers []float64
	for range 256 {
		if barrier := w.barrier(random.Int32N(a.problem.Variables())); barrier > 0x1p-30*a.never && barrier < a.never/2 {
			barriers = append(barriers, barrier)
		}
	}
	scale := a.never / 16
	if slices.Sort(barriers); len(barriers) > 0 {
		scale = barriers[len(barriers)/2]
	}
	for work < budget && ctx.Err() == nil {
		work += 100 + w.sweep(scale*hot*math.Pow(cold/hot, float64(work)/float64(budget)), a.noise, random)
	}
	return work
}

// nextNoise steps a linear congruential generator, and returns an index into the noise.
func nextNoise(state *uint64) uint64 {
	*state = *state*6364136223846793005 + 1442695040888963407
	return *state >> 53
}
