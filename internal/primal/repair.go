package primal

import (
	"context"
	"math"
	"math/rand/v2"
)

// sideways is the chance of taking a change that leaves about as much broken. Chains of
// such changes are how a fault travels through a pedigree.
const sideways = 0.3

// repair is the breakout method (Morris 1993). It mends one broken factor after another
// by the best change to one of its variables. If none helps, that factor's penalty
// rises, until one does. It returns the work done.
func (w *factorWalker) repair(ctx context.Context, budget int64, random *rand.Rand) (work int64) {
	base := w.penalties[0]
	for steps := 0; len(w.broken) > 0 && work < budget && (steps%1024 > 0 || ctx.Err() == nil); steps++ {
		f := w.broken[random.IntN(len(w.broken))]
		least, variable, label, ties := math.Inf(1), int32(0), int32(0), 0
		for _, a := range w.axesOf(f) {
			costs := w.row(a.variable)
			for other, cost := range costs {
				if change := cost - costs[w.labels[a.variable]]; change <= least && int32(other) != w.labels[a.variable] {
					if ties++; change < least {
						ties = 1
					}
					if ties == 1 || random.IntN(ties) == 0 {
						least, variable, label = change, a.variable, int32(other)
					}
				}
			}
			work += 40 + 4*int64(len(costs))
		}
		if least < -base/1024 || least < base/2 && random.Float64() < sideways {
			work += w.change(variable, label)
		} else {
			work += w.penalise(f, base)
		}
	}
	return work
}

// penalise raises the cost of a factor's forbidden entries.
func (w *factorWalker) penalise(f int32, rise float64) (work int64) {
	for _, a := range w.axesOf(f) {
		line, costs := w.Tables[f][w.entries[f]-w.labels[a.variable]*a.stride:], w.row(a.variable)
		for label := range costs {
			if line[label*int(a.stride)] > math.MaxFloat64 {
				costs[label] += rise
			}
		}
		work += 30 + 3*int64(len(costs))
	}
	w.penalties[f] += rise
	return work
}

// note keeps the list of broken factors up to date with one's entry.
func (w *factorWalker) note(f int32) {
	switch isBroken, place := w.Tables[f][w.entries[f]] > math.MaxFloat64, w.places[f]; {
	case isBroken && place == 0:
		w.broken = append(w.broken, f)
		w.places[f] = int32(len(w.broken))
	case !isBroken && place > 0:
		last := w.broken[len(w.broken)-1]
		w.broken[place-1], w.places[last] = last, place
		w.broken, w.places[f] = w.broken[:len(w.broken)-1], 0
	}
}
