package taut

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/taut-mrf/taut/internal/field"
	"github.com/taut-mrf/taut/internal/method"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
	"github.com/taut-mrf/taut/mrf"
)

// Solve minimises the model's energy. When ctx ends it returns the best that it has, within
// about 50 ms. That is no error: errors are for invalid arguments, and for models that the
// method cannot take or that are too large for the memory limit. A pass over a large model may
// then still run to its end in the background. Any number of calls may run at once, on one
// model or several.
func Solve(ctx context.Context, model *mrf.Model, options Options) (Result, error) {
	return solve(ctx, model, options, nil)
}

// A model with at most this many entries has no pass that outlasts the grace.
const quickEntries = 1 << 18

// run is one solve. Only the caller's goroutine uses latest and marginals.
type run struct {
	options   Options
	started   time.Time
	job       method.Job
	relay     func(call func())
	latest    Snapshot
	marginals [][]float64
	// The caller gets a copy of the best labelling, since an overdue solver may still read its own.
	copied, given []int
}

// solve fills in the rest, unless that is nil.
func solve(ctx context.Context, model *mrf.Model, options Options, rest *method.Rest) (Result, error) {
	r := &run{options: options, started: time.Now(), relay: func(call func()) { call() }}
	if options.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.TimeLimit)
		defer cancel()
	}
	if err := r.prepare(model, rest); err != nil {
		return Result{}, err
	}
	work := r.workWatched
	if rest != nil || ctx.Done() == nil || isQuick(model) {
		work = r.work
	}
	result, err := work(ctx)
	if err != nil {
		return Result{}, err
	}
	result.Marginals, result.Elapsed = r.marginals, time.Since(r.started)
	return result, nil
}

func isQuick(model *mrf.Model) bool {
	entries := model.Variables()
	for f := 0; f < model.Factors() && entries <= quickEntries; f++ {
		entries += model.TableOf(f).Size()
	}
	return entries <= quickEntries
}

// prepare checks the arguments, and makes a job that shares no memory with them but the model.
func (r *run) prepare(model *mrf.Model, rest *method.Rest) error {
	o := &r.options
	if model == nil {
		return errors.New("the model is nil")
	}
	if err := o.Check(); err != nil {
		return err
	}
	if o.Start != nil {
		if err := model.Check(o.Start); err != nil {
			return fmt.Errorf("start labelling: %w", err)
		}
	}
	kept, err := o.Part.kept(model)
	if err != nil {
		return err
	}
	var plan *field.Plan
	if rest == nil && kept == nil && methodNamed(o.Method).TakesFields() {
		plan = planOf(model)
	}
	spare, err := o.spareMemory(model, plan)
	if err != nil {
		return err
	}
	if o.Within != nil {
		o.Within = new(*o.Within)
	}
	scale := problem.NewScale(model)
	r.job = method.Job{
		Scale: scale, Field: plan, Record: record.New(scale, o.Gap, r.improved), Kept: kept, Rest: rest, Start: slices.Clone(o.Start),
		Schedule: method.Schedule(o.Schedule), LPQP: o.LPQP.forJob(r.stepped), StopAtStall: o.StopAtStall,
		Threads: cmp.Or(o.Threads, runtime.GOMAXPROCS(0)), Seed: o.Seed, SpareMemory: spare,
	}
	if r.latest = r.snapshot(); o.Start != nil {
		r.job.Record.Offer(r.job.Start)
	}
	return nil
}

func (r *run) snapshot() Snapshot {
	best := r.job.Record
	if labels := best.Labels(); labels != nil && (r.copied == nil || len(labels) > 0 && &labels[0] != &r.copied[0]) {
		r.copied, r.given = labels, slices.Clone(labels)
	}
	s := Snapshot{
		Labels: r.given, Energy: best.Energy(), Bound: best.Bound(), Iterations: best.Iterations(),
		Elapsed: time.Since(r.started), proved: best.Proved(),
	}
	if r.options.Lists() && s.Labels != nil {
		s.listed = []Solution{{s.Labels, s.Energy}}
	}
	return s
}

func (r *run) improved(*record.Record) {
	s := r.snapshot()
	r.relay(func() {
		if r.latest = s; r.options.Progress != nil {
			r.options.Progress(s)
		}
	})
}

func (r *run) stepped(step method.Step) {
	r.relay(func() {
		if r.marginals = step.Marginals; r.options.LPQP.Observe != nil {
			r.options.LPQP.Observe(Step(step))
		}
	})
}

// work runs the method, and then lists.
func (r *run) work(ctx context.Context) (Result, error) {
	if ctx.Err() == nil {
		if err := methodNamed(r.options.Method).Solve(ctx, r.job); err != nil {
			return Result{}, err
		}
	}
	reason := StoppedBy(ctx)
	switch best := r.job.Record; {
	case best.Proved() && best.Labels() != nil && r.options.Lists():
		return r.list(ctx), nil
	case best.Proved():
		reason = Proof
	case best.Done():
		reason = GapReached
	case best.Left() <= 0:
		reason = ScheduleEnded
	}
	return r.snapshot().Result(reason), nil
}

// workWatched is work, but does not wait for it once it is overdue.
func (r *run) workWatched(ctx context.Context) (Result, error) {
	var (
		result Result
		err    error
	)
	if watch(ctx, func(ctx context.Context, relay func(func())) {
		r.relay = relay
		result, err = r.work(ctx)
	}) {
		return result, err
	}
	return r.latest.Result(StoppedBy(ctx)), nil
}
