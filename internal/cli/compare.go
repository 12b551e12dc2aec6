package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/chart"
	"github.com/taut-mrf/taut/internal/study"
)

// maxPanels keeps a plot readable, and a PNG under 50 million pixels.
const maxPanels = 64

type compareFlags struct {
	inputFlags
	plot    plotFlags
	solver  taut.Options
	methods []string
	json    bool
}

func compareCommand() *cobra.Command {
	f := compareFlags{solver: taut.Options{TimeLimit: 10 * time.Second}}
	command := &cobra.Command{
		Use:   "compare MODEL...",
		Short: "Run several methods on the same models, and score their bounds",
		Long: `Run several methods on each model, one after another, and print the bound,
energy and time of each. The score is 1 for the highest bound on a model, 0 for
the lowest, and in proportion between. A method that cannot take a model is left
out of its scores. Each method uses those settings that it has a use for.

` + modelHelp,
		Example: `  taut compare grid.LG --methods trws,bpsp-map,bpsp-sep --plot grid.svg
  taut compare *.uai --methods auto,mplp12 --time-limit 60 --json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, models []string) error {
			inputs, err := f.check(command, models)
			if err != nil {
				return err
			}
			return failed(f.run(command, inputs))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.methods, "methods", taut.Methods(), "run the methods `A,B,C`")
	flags.Var((*duration)(&f.solver.TimeLimit), "time-limit", "stop each run after this wall time; 0 means never")
	registerOptions(flags, &f.solver)
	f.plot.register(flags)
	flags.BoolVar(&f.json, "json", false, "print the results as one JSON object")
	f.register(flags)
	registerSchedule(flags, &f.solver.Schedule)
	return command
}

func (f *compareFlags) optionsFor(method string) taut.Options {
	options := f.solver
	options.Method, options.Schedule = method, f.solver.Schedule.For(method)
	return options
}

func (f *compareFlags) check(command *cobra.Command, models []string) (inputs []inputFlags, err error) {
	for i := range f.methods {
		f.methods[i] = strings.TrimSpace(f.methods[i])
		if options := f.optionsFor(f.methods[i]); options.Check() != nil {
			return nil, options.Check()
		}
	}
	switch {
	case len(f.methods) == 0 || slices.Contains(f.methods, ""):
		return nil, errors.New("--methods needs names with commas between, such as trws,bpsp-sep")
	case len(slices.Compact(slices.Sorted(slices.Values(f.methods)))) < len(f.methods):
		return nil, errors.New("--methods names a method twice")
	case f.plot.path != "" && len(models) > maxPanels:
		return nil, fmt.Errorf("there are %d models, but a plot holds at most %d", len(models), maxPanels)
	}
	if err := f.solver.Schedule.Unused(f.methods...); err != nil {
		return nil, err
	}
	files := slices.Clone(models)
	for _, model := range models {
		in := f.inputFlags
		if err := in.resolve(command, model, ""); err != nil {
			return nil, err
		}
		inputs, files = append(inputs, in), append(files, in.evidence)
	}
	return inputs, f.plot.check(command.Flags(), files...)
}

// comparison is what compare --json prints.
type comparison struct {
	Runs       []comparedRun      `json:"runs"`
	MeanScores map[string]float64 `json:"mean_scores"`
}

type comparedRun struct {
	Model      string       `json:"model"`
	Method     string       `json:"method"`
	Status     taut.Status  `json:"status"`
	Bound      *json.Number `json:"bound"`
	Energy     *json.Number `json:"energy"`
	Seconds    float64      `json:"seconds"`
	Iterations int          `json:"iterations"`
	Score      float64      `json:"score"`
	StoppedBy  taut.Stop    `json:"stopped_by"`
	Evidence   *string      `json:"evidence"`
}

// run goes on past a bad file, and returns all errors at the end.
func (f *compareFlags) run(command *cobra.Command, inputs []inputFlags) error {
	if err := checkReplaceable(f.plot.path); err != nil {
		return err
	}
	ctx, release := untilSignal(command)
	defer release()
	context.AfterFunc(ctx, release) // a second signal ends a step that takes long
	var (
		panels []chart.Panel
		errs   []error
	)
	all, digits := comparison{Runs: []comparedRun{}}, short
	if f.json {
		digits = number
	}
	for i := 0; i < len(inputs) && ctx.Err() == nil; i++ {
		loaded, runs, err := f.runMethods(ctx, &inputs[i], command.ErrOrStderr())
		if errs = append(errs, err); len(runs) == 0 {
			continue
		}
		bounds := make([]float64, len(runs))
		for j, run := range runs {
			bounds[j] = run.Bound()
		}
		for j, score := range study.Scores(bounds) {
			r := runs[j].Result
			energy, bound := loaded.energyAndBound(r, digits)
			all.Runs = append(all.Runs, comparedRun{
				inputs[i].model, runs[j].Method, r.Status, bound, energy, r.Elapsed.Seconds(), r.Iterations, score, r.StoppedBy, inputs[i].evidenceUsed(),
			})
		}
		panels = append(panels, study.Panel(inputs[i].model, runs, f.plot.axis))
	}
	if ctx.Err() != nil {
		errs = append(errs, errors.New("interrupted, so the comparison is not complete"))
	}
	release()
	if common := all.average(); f.json {
		errs = append(errs, printJSON(command.OutOrStdout(), all))
	} else if len(all.Runs) > 0 {
		errs = append(errs, all.print(command.OutOrStdout(), f.methods, common))
	}
	return errors.Join(append(errs, f.plot.write(panels...))...)
}

func (f *compareFlags) runMethods(ctx context.Context, in *inputFlags, stderr io.Writer) (loaded *input, runs []study.Run, err error) {
	if loaded, err = in.read(); err != nil {
		return nil, nil, err
	}
	warn(stderr, loaded.Warnings)
	for _, method := range f.methods {
		options := f.optionsFor(method)
		options.MemoryLimit = in.options.MemoryLimit
		switch run, err := study.Solve(ctx, loaded.Model, options); {
		case errors.Is(err, taut.ErrUnsuited):
			warn(stderr, []string{fmt.Sprintf("%s: %v", in.model, err)})
		case err != nil:
			return loaded, runs, fmt.Errorf("%s: %w", in.model, err)
		default:
			runs = append(runs, run)
		}
		if ctx.Err() != nil {
			break
		}
	}
	if len(runs) == 0 {
		err = fmt.Errorf("%s: none of the methods can take it", in.model)
	}
	return loaded, runs, err
}

// average sets each method's mean score, over the models that all of them ran on.
func (c *comparison) average() (models int) {
	c.MeanScores = map[string]float64{}
	ran := map[string]int{}
	for _, run := range c.Runs {
		c.MeanScores[run.Method] = 0
		ran[run.Model]++
	}
	runs := 0
	for _, run := range c.Runs {
		if ran[run.Model] >= len(c.MeanScores) {
			c.MeanScores[run.Method] += run.Score
			runs++
		}
	}
	if runs == 0 {
		clear(c.MeanScores)
		return 0
	}
	models = runs / len(c.MeanScores)
	for method := range c.MeanScores {
		c.MeanScores[method] /= float64(models)
	}
	return models
}

func (c *comparison) print(w io.Writer, methods []string, common int) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "model\tmethod\tstatus\tstopped by\tbound\tenergy\tseconds\titerations\tscore")
	cell := func(x *json.Number) json.Number {
		if x == nil {
			return "none"
		}
		return *x
	}
	for _, run := range c.Runs {
		name := run.Model
		if run.Evidence != nil {
			name += " given " + filepath.Base(*run.Evidence)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%.3f\t%d\t%.4f\n", chart.Printable(name), run.Method, run.Status, run.StoppedBy,
			cell(run.Bound), cell(run.Energy), run.Seconds, run.Iterations, run.Score)
	}
	for _, method := range methods {
		if mean, ran := c.MeanScores[method]; ran && common > 1 {
			fmt.Fprintf(table, "mean of %d\t%s\t\t\t\t\t\t\t%.4f\n", common, method, mean)
		}
	}
	return table.Flush()
}
