package method

import (
	"context"

	"github.com/taut-mrf/taut/internal/field"
)

// A large model's expansions end once the next cycle would gain less than this part of the excess,
// if gains go on shrinking as they have.
const expansionGain, smallExpansion = 1e-3, 1 << 20

// expansion makes expansion moves, and swap moves where the term is no metric. It has no bound
// beyond the sum of the tables' minima.
func expansion(ctx context.Context, job Job) error {
	plan, err := job.expansionPlan()
	if err != nil {
		return err
	}
	r := beginField(&job, plan)
	if r == nil {
		return nil
	}
	if r.best == nil {
		r.best = r.rounded
		r.Cheapest(r.best)
	}
	r.offer()
	gain := 0.0
	for cycle, idle := int64(1), 0; !r.over(ctx); cycle++ {
		before := r.cost
		if r.Expand(ctx, r.best); !r.IsMetric() {
			r.Swap(ctx, r.best)
		}
		r.offer()
		r.Record.Count(1)
		if idle++; r.cost < before {
			idle = 0
		}
		next := before - r.cost
		if cycle > 2 && next < gain { // the first gain says little
			next *= next / gain
		}
		if gain = before - r.cost; idle > 1 || next < expansionGain*r.cost && cycle*int64(plan.Labels)*int64(len(r.best)) > smallExpansion {
			break
		}
	}
	return nil
}

func (job *Job) expansionPlan() (*field.Plan, error) {
	switch {
	case job.Kept != nil:
		return nil, unsuited("it does not solve a part of a split")
	case job.Field != nil:
		return job.Field, nil
	}
	model := job.Scale.Model()
	for f := range model.Factors() {
		if arity := len(model.Scope(f)); arity > 2 {
			return nil, needsPairs(arity)
		}
	}
	labels := int64(field.MostLabels(model))
	m := field.Recognise(job.Scale, int(job.SpareMemory/(16*labels*(labels+8))))
	if m == nil {
		return nil, unsuited("its tables, each over %d labels, need too much memory", labels)
	}
	plan := m.Plan()
	return plan, job.reserve(plan.Bytes(false))
}
