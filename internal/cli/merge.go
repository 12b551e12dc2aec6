package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/batch"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/study"
)

func mergeCommand() *cobra.Command {
	f := solveFlags{plot: plotFlags{axis: study.Time}}
	command := &cobra.Command{
		Use:   "merge PARTS RESULTS",
		Short: "Join the results of a split into one labelling and bound",
		Long: `Print the best labelling of a split model, and a bound on all its labellings.
It is optimal only if every part has been solved to a proof. A part with no
result is named, and the exit code is then 1. Otherwise that is as for solve.`,
		Example: "  taut merge parts results -o best.MPE",
		Args:    arguments(2, "the folder of the parts, and that of their results"),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "keep the best labelling in `FILE`, as a UAI result or as .npy")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	f.registerMemory(flags)
	command.RunE = func(command *cobra.Command, args []string) error {
		in := func(name string) string { return filepath.Join(args[0], name) }
		if err := f.checkOutputs(command, in(manifestName), in(modelCopy), in(evidenceCopy)); err != nil {
			return err
		}
		f.limitMemory()
		return f.merge(command, args[0], args[1])
	}
	return command
}

func (f *solveFlags) merge(command *cobra.Command, parts, results string) error {
	m, err := readManifest(parts)
	if err != nil {
		return failed(err)
	}
	in, err := m.read(f.options.MemoryLimit)
	if err == nil && m.Labels != nil {
		err = in.Model.Check(m.Labels)
	}
	if err != nil {
		return failed(err)
	}
	var unusable error
	result, err := f.join(m, in, results, &unusable)
	if err != nil {
		return failed(err)
	}
	f.model, f.evidence, f.solver.Method = m.Model, m.evidence(), taut.Methods()[0]
	if err = f.report(command.OutOrStdout(), in, result); f.output != "" && result.Labels != nil {
		err = errors.Join(err, replaceFile(f.output, func(w io.Writer) error { return f.writeLabels(w, in, result.Labels) }))
	}
	if missing := in.missing; len(missing) > 0 {
		const shown = 10
		err = errors.Join(err, fmt.Errorf("%d of the %d parts have no result in %s: %s%s", len(missing), len(m.Parts), results,
			strings.Join(missing[:min(shown, len(missing))], ", "), strings.Repeat(", ...", min(1, len(missing)/(shown+1)))), unusable)
	}
	return cmp.Or(failed(err), exitOf(result.Status))
}

// join knows a part's result by the hash of the part's file, whatever its name. It rescores each labelling,
// and notes the first reason why a file was of no use.
func (f *solveFlags) join(m *manifest, in *input, folder string, unusable *error) (taut.Result, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return taut.Result{}, err
	}
	type account struct {
		bound float64 // +Inf once it is proved
		stop  taut.Stop
	}
	accounts, floor := map[string]*account{}, *cmp.Or(m.Bound, new(math.Inf(-1)))
	digest := func(i int) string { return batch.DigestJSON(m.partText(i)) }
	for i := range m.Parts {
		accounts[digest(i)] = &account{bound: floor}
	}
	scale := problem.NewScale(in.Model)
	best, score := taut.Snapshot{Labels: m.Labels, Bound: math.Inf(1)}, scale.Score(m.Labels)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !strings.HasSuffix(path, ".json") {
			continue
		}
		r, err := batch.Load(path)
		if r != nil && accounts[r.Digest] != nil && r.Error != "" {
			err = errors.New(r.Error)
		}
		if *unusable = cmp.Or(*unusable, err); r != nil && sameFile(f.output, path) {
			return taut.Result{}, refuseClashes(f.output, path)
		}
		if r == nil || accounts[r.Digest] == nil || r.StoppedBy == "" {
			continue
		}
		if r.Energy == "" && r.StoppedBy == string(taut.Proof) && r.Status != string(taut.Infeasible) {
			return taut.Result{}, fmt.Errorf("%s: it has a proof, but no energy", path)
		}
		if r.Energy != "" {
			labels, err := f.readLabels(path, in)
			if err != nil {
				return taut.Result{}, err
			}
			own := scale.Score(labels)
			if energy, _ := r.Energy.Float64(); !(math.Abs(own.Energy-energy) <= 1e-12*math.Abs(energy)) {
				return taut.Result{}, fmt.Errorf("%s: its labelling has the energy %v, and not %s", path, own.Energy, r.Energy)
			}
			if own.Less(score) {
				best.Labels, score = labels, own
			}
		}
		a := accounts[r.Digest]
		if bound, err := r.Bound.Float64(); r.StoppedBy == string(taut.Proof) {
			a.bound = math.Inf(1)
		} else if err == nil {
			a.bound = max(a.bound, bound)
		}
		a.stop, best.Elapsed, best.Iterations = taut.Stop(r.StoppedBy), best.Elapsed+time.Duration(r.Seconds*1e9), best.Iterations+r.Iterations
	}
	reason := taut.Proof
	for i := range m.Parts {
		a := accounts[digest(i)]
		if a.stop == "" {
			in.missing, reason = append(in.missing, m.partName(i)), missingParts
		} else if reason == taut.Proof && !math.IsInf(a.bound, 1) {
			reason = a.stop
		}
		best.Bound = min(best.Bound, a.bound)
	}
	best.Energy, best.Bound = score.Energy, min(best.Bound, score.Energy)
	return best.Result(reason), nil
}

// missingParts is why a merge falls short, if some part has no result.
const missingParts taut.Stop = "missing_parts"
