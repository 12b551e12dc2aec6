package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/batch"
)

type solveFlags struct {
	inputFlags
	plot                 plotFlags
	solver               taut.Options
	limit                duration
	start, output, trace string
	within               float64
	forests              string
	json, quiet          bool
	withParent           bool

	// What differs between solve and the commands for images.
	load     func() (*input, error)
	encode   func(w io.Writer, in *input, labels []int) error
	noLabels bool // in the report
}

func solveCommand() *cobra.Command {
	var f solveFlags
	command := &cobra.Command{
		Use:   "solve MODEL",
		Short: "Find the lowest-energy labelling of a model, and a bound that proves it",
		Long: `Find the lowest-energy labelling of a model, and a lower bound on all
labellings. It runs until it has a proof, which on a hard model may be never.
At the time limit or on Ctrl-C it prints the best that it has.

` + modelHelp + `

Exit code: 0 with a labelling, 1 on bad input, 2 on bad usage, 3 if no labelling
is allowed, 4 if it stopped without one.`,
		Example: `  taut solve model.uai
  taut solve model.uai --time-limit 10 -o model.MPE
  taut solve design.cfn.gz --gap 0.001 --json
  taut solve design.cfn.gz --solutions 20 --json
  taut solve G11.txt --format maxcut`,
		Args: arguments(1, "one model file"),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(command, args[0]); err != nil {
				return err
			}
			if f.load, f.encode = f.read, f.writeLabels; batch.IsPart(args[0]) {
				f.load = f.readPart
			}
			return f.run(command)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	f.registerRun(flags)
	f.registerGoals(flags)
	flags.StringVar(&f.start, "start", "", "start from the labelling in `FILE`")
	flags.StringVarP(&f.output, "output", "o", "", "keep the best labelling in `FILE`, as a UAI result or as .npy")
	f.register(flags)
	registerSchedule(flags, &f.solver.Schedule)
	flags.StringVar(&f.forests, "forests", "", "lpqp-tree: take the forests and their weights from `FILE.json`")
	flags.BoolVar(&f.withParent, withParent, false, "")
	flags.Lookup(withParent).Hidden = true
	return command
}

// withParent is the flag that stops a solve once its stdin ends, so that it does not outlive a
// batch that is killed.
const withParent = "with-parent"

func (f *solveFlags) registerSolver(flags *pflag.FlagSet) {
	flags.StringVar(&f.solver.Method, "method", taut.Methods()[0], "use the method `NAME`: "+strings.Join(taut.Methods(), ", "))
	flags.Var(&f.limit, "time-limit", "stop after this wall time, reading included: 90, 1.5m, 500ms")
	registerOptions(flags, &f.solver)
}

func (f *solveFlags) registerGoals(flags *pflag.FlagSet) {
	flags.BoolVar(&f.solver.StopAtStall, "stop-at-stall", false, "auto: also stop once doubling the work gains little")
	flags.IntVar(&f.solver.Solutions, "solutions", 0, "list the `M` best labellings")
	flags.Float64Var(&f.within, "within", 0, "list all labellings whose energy is at most `D` above the optimum")
}

// registerRun adds the flags for limits, progress and the report.
func (f *solveFlags) registerRun(flags *pflag.FlagSet) {
	f.registerSolver(flags)
	flags.StringVar(&f.trace, "trace", "", "log each improvement to `FILE.csv`")
	f.plot.register(flags)
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	flags.BoolVar(&f.quiet, "quiet", false, "show no progress and no warnings")
}

func isNumPy(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

func (f *solveFlags) writeLabels(w io.Writer, in *input, labels []int) error {
	if isNumPy(f.output) {
		return format.WriteArray(w, labels, in.Shape)
	}
	return format.WriteLabels(w, labels)
}

func (f *solveFlags) check(command *cobra.Command, model string) error {
	if f.forests != "" {
		f.solver.LPQP.Forests = []taut.Forest{} // until they are read
	}
	if err := errors.Join(f.checkGoals(command), f.resolve(command, model, f.start)); err != nil {
		return err
	}
	return f.checkOutputs(command, model, f.evidence, f.forests)
}

func (f *solveFlags) checkGoals(command *cobra.Command) error {
	if command.Flags().Changed("within") {
		f.solver.Within = &f.within
	}
	if command.Flags().Changed("solutions") && f.solver.Solutions == 0 {
		return errors.New("--solutions must be 1 or more")
	}
	return f.solver.Check()
}

// checkOutputs takes the files that are read, but for the start, which the output may replace.
func (f *solveFlags) checkOutputs(command *cobra.Command, inputs ...string) error {
	if f.output == standardStream || f.trace == standardStream {
		return errors.New("-o and --trace need a file")
	}
	return errors.Join(refuseClashes(f.output, append(inputs, f.trace)...), refuseClashes(f.trace, append(inputs, f.start)...),
		f.plot.check(command.Flags(), append(inputs, f.start, f.output, f.trace)...))
}

// grace is how long a run gets to end once it is told to stop, since reading and writing may block.
// After that the last improvement it reported is the result. A list would be lost, so it gets longer.
const grace, listGrace = 100 * time.Millisecond, 2 * time.Second

func (f *solveFlags) run(command *cobra.Command) error {
	watch := newMonitor(f, command.ErrOrStderr())
	ctx, release := untilSignal(command)
	defer release()
	if f.withParent {
		go func() {
			_, _ = io.Copy(io.Discard, command.InOrStdin())
			release()
		}()
	}
	if f.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(f.limit))
		defer cancel()
	}
	if err := cmp.Or(checkReplaceable(f.output), checkReplaceable(f.trace), checkReplaceable(f.plot.path)); err != nil {
		return failed(err)
	}

	type outcome struct {
		result taut.Result
		err    error
	}
	finished := make(chan outcome, 1)
	go func() {
		result, err := f.readAndSolve(ctx, watch)
		finished <- outcome{result, err}
	}()
	var end outcome
	var overdue <-chan time.Time
	tick, stopping := time.NewTicker(displayInterval), ctx.Done()
	defer tick.Stop()
	for waiting := true; waiting; {
		select {
		case <-tick.C:
			watch.tick()
		case <-stopping:
			if stopping, overdue = nil, time.After(grace); f.solver.Lists() {
				overdue = time.After(listGrace)
			}
		case <-overdue:
			end.result, waiting = watch.latest().Result(taut.StoppedBy(ctx)), false
		case end = <-finished:
			waiting = false
		}
	}

	release() // a signal may end a write that blocks
	model, saveErr := watch.close(end.result.Labels)
	if end.err != nil {
		return failed(end.err)
	}
	end.result.Elapsed = time.Since(watch.started)
	// The result is printed even if it could not be saved.
	if err := errors.Join(f.report(command.OutOrStdout(), model, end.result), saveErr, watch.plot(end.result)); err != nil {
		return failed(err)
	}
	return exitOf(end.result.Status)
}

// optionsFor reads the files that the options name.
func (f *solveFlags) optionsFor(in *input) (options taut.Options, err error) {
	options = f.solver
	options.MemoryLimit, options.Part, options.Start = f.options.MemoryLimit, in.part, in.start
	if f.forests != "" {
		if options.LPQP.Forests, err = readForests(f.forests); err != nil {
			return options, err
		}
	}
	if f.start != "" {
		if options.Start, err = f.readLabels(f.start, in); err != nil {
			return options, err
		}
		if reason := f.whyForbidden(in, options.Start); reason != "" {
			in.Warnings = append(in.Warnings, f.start+": the labelling is only a hint, since it is forbidden: "+reason)
		}
	}
	return options, nil
}

func (f *solveFlags) readAndSolve(ctx context.Context, watch *monitor) (taut.Result, error) {
	in, err := f.load()
	if err != nil {
		return taut.Result{}, err
	}
	collectEagerly(in.Model)
	options, err := f.optionsFor(in)
	if err != nil {
		return taut.Result{}, err
	}
	watch.begin(in)
	options.Progress = watch.improved
	result, err := taut.Solve(ctx, in.Model, options)
	if err == nil {
		watch.openTrace()
	}
	return result, err
}
