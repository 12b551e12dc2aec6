package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/batch"
	"github.com/taut-mrf/taut/internal/parallel"
)

type batchFlags struct {
	each               solveFlags // as each model's solve gets them
	passed             *pflag.FlagSet
	folder, shard, csv string
	jobs               int
	quiet              bool
}

// task is a model of the batch.
type task struct {
	batch.Model
	header batch.Header
	path   string        // of its result
	result *batch.Result // nil until it has one
	// isPrecious is true if the file has a good result, which an error must not replace.
	isPrecious, isKept bool
}

func batchCommand() *cobra.Command {
	f := batchFlags{passed: pflag.NewFlagSet("", pflag.ContinueOnError)}
	command := &cobra.Command{
		Use:   "batch DIR|FILES... -o RESULTS",
		Short: "Solve many models on all cores, and go on where an earlier run stopped",
		Long: `Solve many models, and keep one JSON file for each in the folder RESULTS. Run it
again to go on after a kill: it redoes only what is missing, has failed, or whose
model or options have changed. The limits are for each model.

In a Slurm job array, each task takes its own share of the models.

Exit code: 0 if every model has a result, otherwise 1.`,
		Example: "  taut batch models/ -o results --time-limit 60\n  taut batch *.cfn.gz -o results --gap 0.01 --csv summary.csv",
		Args:    cobra.MinimumNArgs(1),
		RunE:    f.run,
	}
	flags := command.Flags()
	flags.SortFlags, f.passed.SortFlags = false, false
	flags.StringVarP(&f.folder, "output", "o", "", "keep the results in the folder `RESULTS`")
	flags.StringVar(&f.csv, "csv", "", "also write the summary to `FILE`; - prints it in place of the table")
	flags.IntVar(&f.jobs, "jobs", 0, "solve `N` models at a time (default one per core)")
	flags.StringVar(&f.shard, "shard", "", "solve only the share `I/N` of the models (default from Slurm's job array)")
	flags.BoolVar(&f.quiet, "quiet", false, "show no progress and no warnings")
	f.each.registerSolver(f.passed)
	f.each.registerGoals(f.passed)
	f.each.register(f.passed)
	registerSchedule(f.passed, &f.each.solver.Schedule)
	f.passed.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "evidence" {
			flags.AddFlag(flag)
		}
	})
	return command
}

func (f *batchFlags) check(command *cobra.Command) (shard batch.Shard, err error) {
	if shard, err = batch.SlurmShard(os.Getenv); f.shard != "" {
		shard, err = batch.ParseShard(f.shard)
	}
	switch {
	case f.folder == "":
		err = errors.New("-o must name the folder for the results")
	case f.jobs < 0 || f.jobs > taut.MaxThreads:
		err = fmt.Errorf("%d jobs: choose 1 to %d, or 0 for one per core", f.jobs, taut.MaxThreads)
	}
	if suffix := filepath.Ext(f.csv); shard.Count > 1 && f.csv != "" && f.csv != standardStream && !isStream(f.csv) {
		f.csv = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(f.csv, suffix), shard.Index, suffix)
	}
	return shard, cmp.Or(err, f.each.checkGoals(command), f.each.options.Check())
}

// options returns the flags that a result depends on, in a fixed order.
func (f *batchFlags) options() []string {
	options := []string{}
	f.passed.VisitAll(func(flag *pflag.Flag) {
		if value := flag.Value.String(); flag.Name == "memory-limit" && flag.Changed {
			options = append(options, fmt.Sprint("--memory-limit=", f.each.options.MemoryLimit))
		} else if value != flag.DefValue || flag.Name == "within" && flag.Changed {
			options = append(options, "--"+flag.Name+"="+value)
		}
	})
	slices.Sort(options)
	return options
}

func (f *batchFlags) isModel(path string) bool {
	kind, err := format.Of(path)
	if f.each.options.Format != "" && err != nil { // then any file may be one
		lower := strings.ToLower(path)
		return !strings.Contains(lower, ".evid") && !slices.Contains([]string{".json", ".copy", ".csv"}, filepath.Ext(lower))
	}
	return err == nil && kind != format.LP || batch.IsPart(path)
}

func (f *batchFlags) run(command *cobra.Command, paths []string) error {
	shard, err := f.check(command)
	if err != nil {
		return err
	}
	models, err := batch.Find(paths, f.folder, f.isModel)
	if err == nil && len(models) == 0 {
		err = errors.New("found no models: in a folder they need the suffix of their format, or --format")
	}
	for i := 0; i < len(models) && err == nil && f.csv != ""; i++ {
		err = refuseClashes(f.csv, models[i].Path, format.FindEvidence(models[i].Path))
	}
	if err == nil {
		err = cannotWrite(f.folder, os.MkdirAll(f.folder, 0o777))
	}
	if err == nil && f.csv != standardStream {
		err = checkReplaceable(f.csv)
	}
	if err != nil {
		return failed(err)
	}
	removeOldDrafts(f.folder)
	ctx, release := untilSignal(command)
	defer release()

	own, cores := shard.Of(models), cmp.Or(f.jobs, max(1, runtime.GOMAXPROCS(0)/max(1, f.each.solver.Threads)))
	if shard.Count > 1 && !f.quiet {
		fmt.Fprintf(command.ErrOrStderr(), "taut: shard %d/%d has %d of the %d models\n", shard.Index, shard.Count, len(own), len(models))
	}
	tasks, options := make([]*task, len(own)), f.options()
	parallel.For(cores, len(own), func(_, i int) { tasks[i] = f.prepare(own[i], options) })
	pending := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.result != nil })
	if len(pending) > 0 {
		if err := checkReplaceable(pending[0].path); err != nil {
			return failed(err)
		}
	}
	bar, jobs := newProgressBar(command.ErrOrStderr(), len(tasks), len(tasks)-len(pending), f.quiet), min(cores, len(pending))
	parallel.For(jobs, len(pending), func(_, i int) {
		f.solve(ctx, pending[i], jobs)
		_ = bar.Add(1) // only a display
	})
	// A model that has failed in its share of the memory may fit in all of it.
	for _, t := range pending {
		if jobs > 1 && f.each.options.MemoryLimit == 0 && t.result != nil && strings.Contains(t.result.Error, "memory") {
			f.solve(ctx, t, 1)
		}
	}
	_ = bar.Clear()
	release()
	return f.summarise(command, tasks)
}

// prepare gives the task its stored result, if that still holds.
func (f *batchFlags) prepare(m batch.Model, options []string) *task {
	t := &task{Model: m, header: batch.Header{Version: batch.Version, Model: m.Name, Source: batch.Source(f.folder, m.Path), Options: options}}
	var unreadable, foreign error
	t.header.Digest, t.header.Evidence, unreadable = m.Digests(!f.each.noEvidence)
	var stored *batch.Result
	t.path, stored, foreign = batch.Place(f.folder, m, t.header)
	t.isPrecious = foreign != nil || stored.IsFor(t.header) || unreadable != nil && stored != nil
	if err := cmp.Or(foreign, unreadable); err != nil {
		t.fail(err.Error())
	} else if t.isKept = stored.Answers(t.header); t.isKept {
		t.result = stored
	}
	return t
}

// solve runs the command itself, so that no model can take the batch down or outstay its limits.
func (f *batchFlags) solve(ctx context.Context, t *task, jobs int) {
	args := []string{"solve", "--json", "--" + withParent, fmt.Sprint("--threads=", max(1, runtime.GOMAXPROCS(0)/jobs)), fmt.Sprint("--memory-limit=", max(1e6, defaultMemoryLimit()/int64(jobs)))}
	var report, messages bytes.Buffer
	self, err := os.Executable()
	child := exec.CommandContext(ctx, self, slices.Concat(args, t.header.Options, []string{"--", t.Path})...)
	if child.Stdout, child.Stderr = &report, &messages; err == nil {
		if _, err = child.StdinPipe(); err == nil {
			err = child.Run()
		}
	}
	var answer batch.Result
	text := strings.TrimSpace(strings.ReplaceAll(messages.String(), "taut: ", ""))
	// A signal to the whole group may end the child before it listens, and before we hear of it.
	signalled := slices.Contains([]string{"signal: interrupt", "signal: terminated"}, fmt.Sprint(err))
	digest, evidence, _ := t.Digests(!f.each.noEvidence)
	switch unparsed := json.Unmarshal(report.Bytes(), &answer); {
	case answer.StoppedBy == string(taut.Interrupted), unparsed != nil && (ctx.Err() != nil || signalled):
	case digest != t.header.Digest || evidence != t.header.Evidence:
		t.fail(t.Path + " or its evidence changed during the batch: run it again")
	case unparsed != nil:
		cause, _, _ := strings.Cut(text, "\ngoroutine ")
		t.fail(cmp.Or(cause, fmt.Sprintf("%s: the solver ended with %v, perhaps for lack of memory", t.Path, err)))
	default:
		if text != "" {
			t.header.Warnings = strings.Split(strings.ReplaceAll(text, "warning: ", ""), "\n")
		}
		t.store(answer, report.Bytes())
	}
}

func (t *task) fail(cause string) {
	report, _ := json.Marshal(map[string]string{"status": batch.Failed, "error": cause})
	if t.result = (&batch.Result{Status: batch.Failed, Error: cause}); !t.isPrecious {
		t.store(*t.result, append(report, '\n'))
	}
}

func (t *task) store(result batch.Result, report []byte) {
	result.Header, t.result = t.header, &result
	err := replaceFile(t.path, func(w io.Writer) error {
		_, err := w.Write(batch.Encode(t.header, report))
		return err
	})
	if err != nil {
		result.Status, result.Error = batch.Failed, err.Error()
	}
}
