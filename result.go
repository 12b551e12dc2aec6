package taut

import (
	"context"
	"errors"
	"time"
)

// Status says what is known about a model.
type Status string

// The statuses.
const (
	// Optimal: the labelling is proved best, exactly if the costs are integers,
	// and otherwise to within 6e-14 of its cost above the tables' minima.
	Optimal Status = "optimal"
	// Feasible: there is a labelling, but no proof that it is best.
	Feasible Status = "feasible"
	// Infeasible: every labelling is proved forbidden.
	Infeasible Status = "infeasible"
	// Unknown: no labelling was found, and none is ruled out.
	Unknown Status = "unknown"
)

// Stop says why a solve ended.
type Stop string

// The reasons to stop.
const (
	Proof       Stop = "proof"      // of optimality or infeasibility
	GapReached  Stop = "gap"        // Options.Gap
	TimeLimit   Stop = "time_limit" // Options.TimeLimit, or the context's deadline
	Interrupted Stop = "interrupt"  // the context was cancelled
	Stalled     Stop = "stall"      // the method had nothing left to try

	ScheduleEnded Stop = "schedule"  // Schedule.Iterations or Schedule.Rounds
	ListFull      Stop = "list_full" // Result.Solutions reached MaxSolutions, or the memory limit
)

// StoppedBy returns why a solve under ctx ended short of its goal.
func StoppedBy(ctx context.Context) Stop {
	switch err := ctx.Err(); {
	case err == nil:
		return Stalled
	case errors.Is(err, context.DeadlineExceeded):
		return TimeLimit
	}
	return Interrupted
}

// Snapshot is the best that a solve has at some moment.
type Snapshot struct {
	// Labels has a label for each variable, or is nil if no allowed labelling is
	// known. It may be kept, but not written to before Solve returns.
	Labels []int
	// Energy is that of Labels, rescored on the model, or +Inf.
	Energy float64
	// Bound is at most the energy of every labelling.
	Bound   float64
	Elapsed time.Duration
	// Iterations counts the sweeps of message passing, and the subgradient steps.
	Iterations int

	proved bool
	listed []Solution // nil if no list is wanted
}

// Gap returns Energy − Bound. It is NaN for a model proved infeasible.
func (s Snapshot) Gap() float64 { return s.Energy - s.Bound }

// Result returns the result of a solve that ends at s for the given reason.
func (s Snapshot) Result(reason Stop) Result {
	if s.proved && s.listed == nil {
		reason = Proof
	}
	status := Feasible
	switch proved := s.proved || reason == Proof; {
	case s.Labels == nil && proved:
		status = Infeasible
	case s.Labels == nil:
		status = Unknown
	case proved:
		status = Optimal
	}
	return Result{Snapshot: s, Status: status, StoppedBy: reason, Solutions: s.listed}
}

// Result is the outcome of [Solve].
type Result struct {
	Snapshot
	Status    Status
	StoppedBy Stop
	// Solutions has distinct labellings in order of energy, if the options ask for them. It is
	// all that they ask for if StoppedBy is Proof. Otherwise, if Status is Optimal, it is the
	// start of that list; and if not, just the best labelling so far.
	Solutions []Solution
	// Marginals has a distribution over the labels of each variable, if LPQP.Marginals
	// asked for it and a step was taken. They are those of the relaxation under the last
	// ρ, and not the model's own.
	Marginals [][]float64
}
