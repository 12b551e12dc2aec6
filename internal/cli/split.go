package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/batch"
)

func splitCommand() *cobra.Command {
	var (
		f     = solveFlags{limit: duration(10 * time.Second)}
		parts int
	)
	command := &cobra.Command{
		Use:   "split MODEL -o PARTS",
		Short: "Divide a hard model into parts that run as a batch",
		Long: `Work on a model for a while, and divide the labellings that are still in question
into independent parts. PARTS is a new folder, which also gets a copy of the model
and the best labelling and bound so far. If those make a proof, there is one part.
The model is a file, in any format that solve reads.`,
		Example: "  taut split hard.wcsp -o parts --parts 64\n  taut batch parts -o results\n  taut merge parts results",
		Args:    arguments(1, "one model file"),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the parts to the new folder `PARTS`")
	flags.IntVar(&parts, "parts", 16, "make up to `N` parts")
	flags.Var(&f.limit, "time-limit", "work on the whole model for this long")
	flags.IntVar(&f.solver.Schedule.Iterations, "iterations", 0, "or for `N` sweeps")
	flags.StringVar(&f.start, "start", "", "start from the labelling in `FILE`")
	registerOptions(flags, &f.solver)
	f.register(flags)
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case f.output == "" || args[0] == standardStream:
			return errors.New("split needs a model in a file, and -o to name a folder for the parts")
		case parts < 1 || parts > taut.MaxParts:
			return fmt.Errorf("%d parts: choose 1 to %d", parts, taut.MaxParts)
		}
		if err := cmp.Or(f.solver.Check(), f.resolve(command, args[0], f.start)); err != nil {
			return err
		}
		return failed(f.split(command, parts))
	}
	return command
}

func (f *solveFlags) split(command *cobra.Command, parts int) error {
	if entries, _ := os.ReadDir(f.output); len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and results may depend on what it holds: choose a new folder", f.output)
	}
	m := &manifest{
		Version: batch.Version, Model: filepath.Base(f.model), folder: f.output,
		FirstFastest: f.options.FirstFastest, Vartype: f.options.Vartype, Sample: f.sample,
	}
	var failures [2]error
	m.Digest, failures[0] = batch.Digest(f.model)
	m.EvidenceDigest, failures[1] = batch.Digest(f.evidence)
	if err := cmp.Or(failures[:]...); err != nil {
		return err
	}
	in, err := f.read()
	if err != nil {
		return err
	}
	options, err := f.optionsFor(in)
	if err = cmp.Or(err, cannotWrite(f.output, os.MkdirAll(f.output, 0o777))); err != nil {
		return err
	}
	warn(command.ErrOrStderr(), in.Warnings)
	ctx, release := untilSignal(command)
	defer release()
	options.TimeLimit = time.Duration(f.limit)
	d, err := taut.Split(ctx, in.Model, options, parts)
	if err != nil {
		return err
	}
	if m.Format, m.Labels, m.Shared, m.Parts = in.Format, d.Root.Labels, d.Shared, d.Parts; number(d.Root.Bound) != nil {
		m.Bound = &d.Root.Bound
	}
	if err := cmp.Or(copyFile(f.model, filepath.Join(f.output, modelCopy)), copyFile(f.evidence, filepath.Join(f.output, evidenceCopy)), m.write()); err != nil {
		return err
	}
	folder := f.output
	f.output = filepath.Join(folder, manifestName)
	s := f.summary(in, d.Root)
	s.row("parts", "%d in %s", len(d.Parts), folder)
	return s.print(command.OutOrStdout())
}

func (m *manifest) write() error {
	path := filepath.Join(m.folder, manifestName)
	err := replaceFile(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) })
	if err == nil {
		m.digest, err = batch.Digest(path)
	}
	for i := 0; i < len(m.Parts) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(m.folder, m.partName(i)), m.partText(i), 0o666)
	}
	return err
}

// copyFile does nothing for no file.
func copyFile(from, to string) error {
	if from == "" {
		return nil
	}
	return replaceFile(to, func(w io.Writer) error {
		file, err := os.Open(from)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		return errors.Join(err, file.Close())
	})
}
