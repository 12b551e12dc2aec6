// Package method holds the schedules that users choose among. They decide what
// to do next by counted work, so a seed reproduces a run; the clock only stops it.
package method

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/taut-mrf/taut/internal/field"
	"github.com/taut-mrf/taut/internal/presolve"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

// Job is what a method works on.
type Job struct {
	Scale   *problem.Scale
	Problem *problem.Problem // made when it is needed
	Field   *field.Plan      // of an mrf.Field, if the job may do without its tables
	Record  *record.Record
	Start   []int // a labelling of the model, allowed or not; may be nil
	Schedule
	LPQP
	Threads int
	Seed    uint64
	// SpareMemory is the bytes that it may use beyond one bare dual state.
	SpareMemory int64
	// Kept, if not nil, has the labels to search for each variable, or nil for all of them.
	Kept [][]int32
	// Rest, if not nil, gets what auto leaves in question.
	Rest *Rest
	// StopAtStall ends auto once doubling its work gains little.
	StopAtStall bool
	// Without is the rules that auto does not use.
	Without presolve.Rules
}

// Unlimited is the spare memory of a job with no limit.
const Unlimited = 1 << 60

// Schedule is taut.Schedule, which explains the fields.
type Schedule struct {
	Iterations                                           int
	Rounds                                               int
	FirstIterations, RoundIterations                     int
	PerRound                                             int
	Step                                                 float64
	Projection                                           string
	FullFrom                                             int
	LeastViolation                                       float64
	Rho, RhoGrowth                                       float64
	InnerTolerance, ObjectiveTolerance, EntropyTolerance float64
}

// Method is a way to solve.
type Method struct {
	Name   string
	run    func(ctx context.Context, job Job) error
	traits traits
}

type traits int

const (
	inRounds  traits = 1 << iota // it works in rounds
	tightens                     // the relaxation in each
	inBulk                       // by several things at once
	steps                        // along subgradients
	separates                    // violated cycle inequalities
	penalises                    // the relaxation, as LPQP does
	onPairs                      // it takes no larger factor
	onFields                     // it needs no tables for an mrf.Field
)

// All returns the methods, the default first.
func All() []Method {
	return []Method{
		{"auto", auto, onFields},
		{"trws", trws, onFields},
		{"subgradient", subgradient, onPairs | steps},
		{"bpsp-sep", bpspSep, onPairs | steps | inRounds | tightens | inBulk | separates},
		{"bpsp-map", bpspMap, onPairs | steps | inRounds | tightens},
		{"mplp08", mplp08, inRounds | tightens | inBulk},
		{"mplp12", mplp12, inRounds | tightens | inBulk},
		{"lpqp", lpqpUniform, onPairs | inRounds | penalises},
		{"lpqp-tree", lpqpTree, onPairs | inRounds | penalises},
		{"expansion", expansion, onPairs | onFields},
	}
}

// For returns the part of a schedule that any of the methods uses.
func (s Schedule) For(methods []Method) Schedule {
	var m Method
	for _, other := range methods {
		m.traits |= other.traits
	}
	if m.traits&inRounds == 0 {
		s.Rounds = 0
	}
	if m.traits&tightens == 0 {
		s.FirstIterations, s.RoundIterations = 0, 0
	}
	if m.traits&penalises == 0 {
		s.Rho, s.RhoGrowth, s.InnerTolerance, s.ObjectiveTolerance, s.EntropyTolerance = 0, 0, 0, 0, 0
	}
	if m.traits&inBulk == 0 {
		s.PerRound = 0
	}
	if m.traits&steps == 0 {
		s.Step = 0
	}
	if m.traits&separates == 0 {
		s.Projection, s.FullFrom, s.LeastViolation = "", 0, 0
	}
	return s
}

// ErrUnsuited marks a model that a method cannot take.
var ErrUnsuited = errors.New("cannot take this model")

// Solve works until the job's record is done, ctx or the schedule ends, or it has
// nothing left to try.
func (m Method) Solve(ctx context.Context, job Job) error {
	if job.Iterations > 0 {
		job.Record.Allow(job.Iterations)
	}
	var err error
	if !m.TakesFields() {
		if job.makeProblem(); m.traits&onPairs != 0 && job.Problem.Arity() > 2 {
			err = needsPairs(job.Problem.Arity())
		}
	}
	if err == nil {
		err = m.run(ctx, job)
	}
	if errors.Is(err, ErrUnsuited) {
		err = fmt.Errorf("%s %w", m.Name, err)
	}
	return err
}

// TakesFields reports whether the method works on an mrf.Field without making its tables.
func (m Method) TakesFields() bool { return m.traits&onFields != 0 }

func (job *Job) makeProblem() {
	if job.Kept != nil { // the best labelling may lie outside the problem, and so off its lattice
		job.Problem = problem.Within(job.Scale, job.Kept)
		job.Record.RoundBoundsTo(job.Scale.Lattice(problem.New(job.Scale)))
		return
	}
	job.Problem = problem.New(job.Scale)
	job.Record.RoundBoundsTo(job.Scale.Lattice(job.Problem))
}

func (job *Job) over(ctx context.Context) bool { return isOver(ctx, job.Record) }

func isOver(ctx context.Context, r *record.Record) bool {
	return r.Done() || r.Left() <= 0 || ctx.Err() != nil
}

func needsPairs(arity int) error {
	return unsuited("it needs factors of at most 2 variables, and one has %d", arity)
}

// unsuited gives the reason, and the methods that take any model.
func unsuited(format string, args ...any) error {
	var others []string
	for _, other := range All() {
		if other.traits&onPairs == 0 {
			others = append(others, other.Name)
		}
	}
	return fmt.Errorf("%w: %s; use one of %s", ErrUnsuited, fmt.Sprintf(format, args...), strings.Join(others, ", "))
}

// reserve sets memory aside.
func (job *Job) reserve(bytes int64) error {
	if job.SpareMemory -= bytes; job.SpareMemory < 0 {
		return unsuited("it needs %s more than the memory limit", humanize.IBytes(uint64(-job.SpareMemory)))
	}
	return nil
}

// tableBytes returns the size of a copy of every factor's table.
func (job *Job) tableBytes() int64 { return 8 * int64(job.Problem.Entries()) }

// beginsRound reports whether the schedule has a round with this number, from 1. If
// not, and it has no limit on the iterations, it ends the job.
func (job *Job) beginsRound(round int) bool {
	if job.Rounds > 0 && round > job.Rounds && job.Iterations == 0 {
		job.Record.Allow(job.Record.Iterations())
	}
	return job.Rounds == 0 || round <= job.Rounds
}
