package method

import (
	"context"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/field"
	"github.com/taut-mrf/taut/internal/problem"
)

const (
	// A model of tables is worth reading as a field if it has this many labels and factors, and
	// its tables are multiples of this few.
	leastFieldLabels, leastFieldFactors, mostFieldShapes = 8, 1000, 4
	// A round has this many sweeps, or this part of all so far. The rest of a round takes as long
	// as a sweep would over this many labels.
	leastFieldSweeps, fieldRoundShare, roundLabels = 3, 5, 128
	// A forest has one round. Its second sweep makes up for the first's rounding.
	forestSweeps = 2
	// From this many sweeps on, a run has stalled if doubling them leaves that part of the gap.
	fieldPatience, fieldStall = 64, 0.8
	// Polishing is done in every round while it closes this part of the gap, and otherwise ever less often.
	polishPays = 0.03
	// What is left is small if it has one label to spare for this many variables. While the gap is
	// closing it must be tiny.
	smallRest, tinyRest = 4, 64
)

// fieldRun is the state of a schedule on a field.
type fieldRun struct {
	*Job
	field.Solver
	plan          *field.Plan
	best, rounded []int32 // best is nil at first
	cost          float64 // about its excess
	offered       float64
}

// beginField returns nil if some variable has no allowed label, which ends the job.
func beginField(job *Job, plan *field.Plan) *fieldRun {
	r := &fieldRun{Job: job, Solver: plan.Solver(job.Threads), plan: plan, rounded: make([]int32, plan.Variables), cost: math.Inf(1), offered: math.Inf(1)}
	if r.Solver == nil {
		job.Record.Raise(math.Inf(1))
		return nil
	}
	if job.Record.Labels() != nil || job.Start != nil && plan.Forbids() {
		for _, label := range job.Start {
			r.best = append(r.best, int32(label))
		}
		r.offer()
	}
	return r
}

func (r *fieldRun) offer() {
	if r.cost = r.Cost(r.best); r.cost < r.offered {
		labels := make([]int, len(r.best))
		for v, label := range r.best {
			labels[v] = int(label)
		}
		r.offered = r.cost
		r.Record.Offer(labels)
	}
}

// round fuses a rounding with the best labelling.
func (r *fieldRun) round(ctx context.Context) {
	switch r.Round(ctx, r.rounded); {
	case ctx.Err() != nil:
		return
	case r.best == nil:
		r.best = slices.Clone(r.rounded)
	default:
		if r.Cost(r.rounded) < r.cost {
			r.best, r.rounded = r.rounded, r.best
		}
		r.Fuse(ctx, r.best, r.rounded)
	}
	r.offer()
}

// ascend sweeps and rounds until the job is over or it stalls. Each time the sweeps have doubled
// it asks whether to go on, given the part of the gap that this has left.
func (r *fieldRun) ascend(ctx context.Context, polishes bool, goOn func(left float64) bool) {
	// Where the first sweeps take long, the time limit may not wait for them.
	if r.best == nil && len(r.rounded)*r.plan.Labels > 32*quickEntries {
		r.Cheapest(r.rounded)
		r.best = slices.Clone(r.rounded)
		r.offer()
	}
	least := max(leastFieldSweeps, roundLabels/max(16, r.plan.Labels))
	if r.IsForest() {
		least = forestSweeps
	}
	sweeps, nextReview, reviewedGap, nextPolish := 0, fieldPatience/8, math.Inf(1), fieldPatience/3
	for !r.over(ctx) {
		for end := sweeps + max(least, sweeps/fieldRoundShare); sweeps < end && !r.over(ctx); sweeps++ {
			r.Record.Raise(r.Sweep(ctx))
			r.Record.Count(1)
		}
		if !r.Record.Done() {
			r.round(ctx)
		}
		if r.IsForest() {
			return
		}
		if gap := r.Record.Gap(); polishes && sweeps >= nextPolish && !r.over(ctx) {
			r.Polish(ctx, r.best)
			if r.offer(); gap-r.Record.Gap() < polishPays*gap {
				nextPolish = 2 * sweeps
			}
		}
		if sweeps >= nextReview && !r.over(ctx) {
			if polishes && sweeps >= fieldPatience && r.Record.Gap() > stuck*reviewedGap {
				r.searchNear(ctx, sweeps)
			}
			if left := r.Record.Gap() / reviewedGap; r.over(ctx) || !(left < fieldStall) && sweeps >= fieldPatience || !goOn(left) {
				return
			}
			nextReview, reviewedGap = 2*sweeps, r.Record.Gap()
		}
	}
}

// searchNear has auto look among the labels that the messages nearly prefer, for about as long as
// the sweeps have taken.
func (r *fieldRun) searchNear(ctx context.Context, sweeps int) {
	const variablesPerLabel, bytesPerLabel = 8, 2000
	most := min(int64(len(r.best)/variablesPerLabel+1<<8), r.SpareMemory/bytesPerLabel)
	model, apply := r.Nearest(ctx, r.best, int(most))
	job := partJob(model, make([]int, model.Variables()), r.Threads, r.Seed)
	job.SpareMemory = min(r.SpareMemory-most*bytesPerLabel, most*bytesPerLabel/2)
	job.Record.Offer(job.Start)
	work := int64(sweeps) * int64(len(r.plan.Edges)) * int64(r.plan.Labels/4+24)
	enough := r.plan.InWhole(r.Record.Gap()) / 100
	for run := beginAuto(ctx, job); !run.over(ctx) && run.state.Work() < work && job.Record.Gap() > job.Record.Excess(enough); {
		run.takeTurn(ctx)
	}
	apply(job.Record.Labels())
	r.offer()
}

// fieldOf returns the model as a field, if that is the better way to sweep it.
func (job *Job) fieldOf() *field.Plan {
	model := job.Scale.Model()
	if job.Field != nil || job.Kept != nil || job.Rest != nil {
		return job.Field
	}
	if model.Factors() < leastFieldFactors || field.MostLabels(model) < leastFieldLabels {
		return nil
	}
	if m := field.Recognise(job.Scale, mostFieldShapes); m != nil && m.HasForm() {
		if plan := m.Plan(); plan.Bytes(true) < job.SpareMemory {
			return plan
		}
	}
	return nil
}

// narrowField works on a field while that pays. It gives the job the problem over the labels
// that the gap then leaves, and reports whether it should go on with that.
func (job *Job) narrowField(ctx context.Context, plan *field.Plan) bool {
	r := beginField(job, plan)
	if r == nil {
		return false
	}
	var kept [][]int32
	if bound, keep := r.Cut(ctx, r.rounded); keep != nil {
		r.best = r.rounded
		r.offer()
		if job.Record.Raise(bound); !r.over(ctx) {
			kept = keep(job.Record.Ceiling())
		}
	} else {
		kept = r.narrow(ctx)
	}
	if kept == nil || r.over(ctx) {
		return false
	}
	if job.Field != nil {
		if job.SpareMemory += plan.Bytes(true) - restBytes(plan, kept); job.SpareMemory < 0 {
			return false
		}
	}
	for v, labels := range kept { // a field gives every variable the same labels
		own, _ := slices.BinarySearch(labels, int32(job.Scale.Model().Labels(v)))
		kept[v] = labels[:own]
	}
	job.Problem = problem.Within(job.Scale, kept)
	if job.Record.RoundBoundsTo(job.Scale.Lattice(job.Problem)); job.Record.Labels() != nil {
		job.Start = job.Record.Labels()
	}
	return true
}

// narrow ascends until the gap leaves few labels or it stalls, and returns those that are left, or nil.
func (r *fieldRun) narrow(ctx context.Context) (kept [][]int32) {
	keep := func(rest int) [][]int32 { return r.Keep(ctx, r.Record.Ceiling(), len(r.rounded)/rest+1<<8) }
	r.ascend(ctx, true, func(left float64) bool {
		switch {
		case !r.Record.WantsProof():
		case left > closing:
			kept = keep(smallRest)
		default:
			kept = keep(tinyRest)
		}
		return kept == nil
	})
	switch {
	case kept != nil || r.over(ctx):
		return kept
	case r.StopAtStall && !r.plan.Hides(r.Record.Gap()):
		return keep(smallRest)
	}
	return r.Keep(ctx, r.Record.Ceiling(), math.MaxInt)
}

// restBytes estimates the memory of the problem over the kept labels, and of its state.
func restBytes(plan *field.Plan, kept [][]int32) int64 {
	const perTerm, perFreeEdge = 100, 800
	bytes := perTerm * int64(len(kept)+len(plan.Edges))
	for _, ends := range plan.Edges {
		if a, b := int64(len(kept[ends[0]])), int64(len(kept[ends[1]])); a > 1 || b > 1 {
			bytes += perFreeEdge + 8*a*(b+3) + 32*(a+b)
		}
	}
	return bytes
}
