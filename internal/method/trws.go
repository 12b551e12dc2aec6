package method

import "context"

const (
	// trws has stalled once doubling its sweeps gains less than this part of the
	// gap, or of the bound.
	trwsStallOfGap, trwsStallOfBound = 1e-4, 1e-7
	// It never stalls before this many sweeps: costs may cross a plateau first.
	trwsPatience = 128
)

// trws sweeps the whole local relaxation until its bound stalls.
func trws(ctx context.Context, job Job) {
	a := newAscent(ctx, job)
	nextRounding, nextReview := 4, trwsPatience/2
	var highest, reviewed float64
	for sweeps := 0; !a.over(ctx); {
		// Measuring costs about a sweep, and rounding several.
		burst := min(4+sweeps/8, sweepsPerMeasure)
		a.climb(ctx, burst)
		sweeps, highest = sweeps+burst, max(highest, a.bound)
		if sweeps >= nextRounding && !a.over(ctx) {
			a.round(nil)
			nextRounding = sweeps + min(2*sweeps, 20+sweeps/4)
		}
		if sweeps < nextReview || a.over(ctx) {
			continue
		}
		stalled := highest-reviewed <= max(trwsStallOfGap*a.gap(), trwsStallOfBound*highest)
		if !a.forbidHugeCosts() && stalled && sweeps >= trwsPatience {
			return
		}
		nextReview, reviewed = 2*sweeps, highest
	}
}
