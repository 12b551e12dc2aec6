package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
	"github.com/taut-mrf/taut/internal/study"
)

// registerOptions adds the flags for the options that solve and compare share.
func registerOptions(flags *pflag.FlagSet, o *taut.Options) {
	flags.Float64Var(&o.Gap, "gap", o.Gap, "stop once energy - bound is at most `REL` × max(|energy|, |bound|)")
	flags.IntVar(&o.Threads, "threads", 0, "use at most `N` threads (default one per core)")
	flags.Uint64Var(&o.Seed, "seed", 0, "break ties by the seed `S`")
}

func registerSchedule(flags *pflag.FlagSet, s *taut.Schedule) {
	flags.IntVar(&s.Iterations, "iterations", 0, "stop after `N` sweeps or subgradient steps")
	flags.IntVar(&s.Rounds, "rounds", 0, "bpsp-*, mplp*, lpqp*: tighten, or raise rho, in at most `N` rounds")
	flags.IntVar(&s.FirstIterations, "first-iterations", 0, "bpsp-*, mplp*: run `N` iterations before the first round")
	flags.IntVar(&s.RoundIterations, "round-iterations", 0, "bpsp-*, mplp*: run `N` iterations in each round")
	flags.IntVar(&s.PerRound, "per-round", 0, "bpsp-sep, mplp*: add at most `N` subproblems or cycles in a round")
	flags.Float64Var(&s.Step, "step", 0, "subgradient, bpsp-*: run as in Dong et al., with steps of `ALPHA`/√t")
	flags.StringVar(&s.Projection, "projection", "", "bpsp-sep: find cycles in the projection graph `k|full` (default k, then full)")
	flags.IntVar(&s.FullFrom, "full-from", 0, "bpsp-sep: with --projection full, use k before round `N`")
	flags.Float64Var(&s.LeastViolation, "least-violation", 0, "bpsp-sep: pack only cycles violated by more than `V`, from 0 to 1")
	flags.Float64Var(&s.Rho, "rho", 0, "lpqp*: start with the penalty weight `R` (default a seventh of a typical cost)")
	flags.Float64Var(&s.RhoGrowth, "rho-growth", 0, "lpqp*: multiply rho by `G` after each round (default 1.5)")
	flags.Float64Var(&s.InnerTolerance, "inner-tolerance", 0, "lpqp*: end a convex problem once marginals agree to `T` (default 0.003; lpqp-tree 0.001)")
	flags.Float64Var(&s.ObjectiveTolerance, "objective-tolerance", 0, "lpqp*: end a round once a step gains under `T` typical costs a variable (default 1e-5)")
	flags.Float64Var(&s.EntropyTolerance, "entropy-tolerance", 0, "lpqp*: stop once the mean entropy is under `T` (default 0.001)")
}

// plotFlags say what plot to draw, if any.
type plotFlags struct {
	path string
	axis study.Axis
}

func (p *plotFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&p.path, "plot", "", "draw the bound and the energy in `FILE`, .svg or .png")
	flags.StringVar((*string)(&p.axis), "plot-by", string(study.Time), "plot against `time|iterations`")
}

// check takes the files that the plot must not replace.
func (p *plotFlags) check(flags *pflag.FlagSet, others ...string) error {
	switch {
	case p.axis != study.Time && p.axis != study.Iterations:
		return fmt.Errorf("--plot-by is %q: choose time or iterations", p.axis)
	case p.path == "" && flags.Changed("plot-by"):
		return errors.New("--plot-by needs --plot")
	case p.path == "":
		return nil
	}
	return errors.Join(chart.Check(p.path), refuseClashes(p.path, others...))
}

func (p *plotFlags) write(panels ...chart.Panel) error {
	if p.path == "" || len(panels) == 0 {
		return nil
	}
	columns := int(math.Sqrt(float64(len(panels))))
	return replaceFile(p.path, func(w io.Writer) error { return chart.Write(w, p.path, panels, columns) })
}

// duration is a flag that takes seconds, or a number with a unit.
type duration time.Duration

func (d *duration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if seconds, bare := strconv.ParseFloat(text, 64); bare == nil && seconds >= 0 {
		parsed, err = time.Duration(math.Ceil(min(seconds, 1e9)*1e9)), nil
	}
	if err != nil || parsed < 0 {
		return errors.New("needed seconds, such as 90, or a time with a unit, such as 500ms or 1.5h")
	}
	*d = duration(parsed)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Type() string { return "DURATION" }
