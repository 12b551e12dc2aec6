package method

import "context"

// trws sweeps the whole local relaxation until its bound stalls.
func trws(ctx context.Context, job Job) error {
	if job.Field != nil {
		if r := beginField(&job, job.Field); r != nil {
			r.ascend(ctx, false, func(float64) bool { return true })
		}
		return nil
	}
	job.makeProblem()
	a := newAscent(ctx, job)
	a.start(ctx)
	// It never stalls before 128 sweeps: costs may cross a plateau first.
	progress := review{patience: 128, ofGap: 1e-4}
	for nextRounding := 4; !a.over(ctx) && !progress.hasStalled(a); {
		// Measuring costs about a sweep, and rounding several.
		a.climb(ctx, min(4+a.record.Iterations()/8, sweepsPerMeasure))
		if sweeps := a.record.Iterations(); sweeps >= nextRounding && !a.over(ctx) {
			a.round(nil)
			nextRounding = sweeps + min(2*sweeps, 20+sweeps/4)
		}
	}
	return nil
}
