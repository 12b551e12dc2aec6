package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/pflag"

	"github.com/taut-mrf/taut/format"
)

// inputFlags say which model to read, and how.
type inputFlags struct {
	model      string
	options    format.Options
	evidence   string
	noEvidence bool
	sample     int
}

func (in *inputFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&in.evidence, "evidence", "", "read evidence from `FILE` instead of MODEL.evid")
	flags.BoolVar(&in.noEvidence, "no-evidence", false, "ignore MODEL.evid")
	flags.IntVar(&in.sample, "evidence-sample", 0, "use sample `N`, from 1, of an evidence file that has several")
	flags.StringVar((*string)(&in.options.Format), "format", "", "read the model as `NAME`, uai or lg, whatever its suffix")
	flags.BoolVar(&in.options.FirstFastest, "first-fastest", false, "tables change their first variable fastest, as in pgmpy's BAYES files")
}

// resolve checks the flags and settles which evidence file, if any, is used.
func (in *inputFlags) resolve(model string) error {
	in.model = model
	if in.noEvidence && in.evidence != "" {
		return errors.New("--evidence and --no-evidence contradict each other")
	}
	if !in.noEvidence && in.evidence == "" {
		if _, err := os.Lstat(format.EvidencePath(model)); !errors.Is(err, fs.ErrNotExist) {
			in.evidence = format.EvidencePath(model)
		}
	}
	if in.sample != 0 && in.evidence == "" {
		return errors.New("--evidence-sample needs an evidence file")
	}
	if in.options.Format != "" {
		return in.options.Format.Check()
	}
	return nil
}

// input is a model with its evidence applied.
type input struct {
	*format.File
	factors  int // in the file
	observed int
}

func (in *inputFlags) read() (*input, error) {
	file, err := format.ReadFile(in.model, in.options)
	if err != nil {
		return nil, err
	}
	loaded := &input{File: file, factors: file.Model.Factors()}
	if in.evidence == "" {
		return loaded, nil
	}
	evidence, err := format.ReadEvidenceFile(in.evidence, file.Model, in.sample)
	if err != nil {
		return nil, err
	}
	loaded.observed = len(evidence)
	file.Model, err = file.Model.Given(evidence)
	return loaded, err
}
