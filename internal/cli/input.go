package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
)

// standardStream stands for stdin or stdout in place of a file.
const standardStream = "-"

const modelHelp = `The model's suffix gives its format: .uai, .LG, .wcsp, .cfn, .mc, .qpbo, .sparse,
.qubo, .coo or .npz, perhaps followed by .gz, .xz, .zst or .bz2. "-" reads stdin, and
needs --format. MODEL.evid beside the model is used as evidence.`

// inputFlags say which model to read, and how.
type inputFlags struct {
	model      string
	stdin      io.Reader
	options    format.Options
	evidence   string
	noEvidence bool
	sample     int
	query      string
}

func (in *inputFlags) register(flags *pflag.FlagSet) {
	flags.StringVar((*string)(&in.options.Format), "format", "", "read the model as `NAME`: "+readFormats)
	flags.StringVar(&in.evidence, "evidence", "", "read evidence from `FILE` instead of MODEL.evid")
	flags.BoolVar(&in.noEvidence, "no-evidence", false, "ignore MODEL.evid")
	flags.IntVar(&in.sample, "evidence-sample", 0, "use sample `N`, from 1, of an evidence file that has several")
	flags.BoolVar(&in.options.FirstFastest, "first-fastest", false, "UAI tables change their first variable fastest, as pgmpy's do")
	flags.StringVar(&in.options.Vartype, "vartype", "", "`TYPE`, binary or spin, of a COO file that does not say")
	in.registerMemory(flags)
	flags.StringVar(&in.query, "query", "", "")
	flags.Lookup("query").Hidden = true
}

func (in *inputFlags) registerMemory(flags *pflag.FlagSet) {
	flags.Var((*byteSize)(&in.options.MemoryLimit), "memory-limit", "use at most this much memory: 500MB, 8GiB (default 3/4 of what there is)")
}

// limitMemory settles the default, and tells the garbage collector.
func (in *inputFlags) limitMemory() {
	if in.options.MemoryLimit == 0 {
		in.options.MemoryLimit = defaultMemoryLimit()
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// It does not count the executable's pages, and a large allocation may overtake it.
		const executable = 16 << 20
		limit := in.options.MemoryLimit
		debug.SetMemoryLimit(max(limit/2, limit-limit/16-executable))
	}
}

// resolve checks the flags, and settles the defaults. labelling is the file, if any,
// that the command reads after the model.
func (in *inputFlags) resolve(command *cobra.Command, model, labelling string) error {
	in.model, in.stdin = model, command.InOrStdin()
	switch {
	case in.query != "":
		return errors.New("marginal MAP queries are not supported: taut labels every variable (MPE)")
	case in.noEvidence && in.evidence != "":
		return errors.New("--evidence and --no-evidence contradict each other")
	case model == standardStream && labelling == standardStream:
		return errors.New("the model and the labelling cannot both come from stdin")
	case !in.noEvidence && in.evidence == "" && model != standardStream:
		in.evidence = format.FindEvidence(model)
	}
	if in.sample != 0 && in.evidence == "" {
		return errors.New("--evidence-sample needs an evidence file")
	}
	in.limitMemory()
	return in.options.Check()
}

// defaultMemoryLimit is three quarters of the machine's memory, or of the
// container's or job's if that is less.
var defaultMemoryLimit = sync.OnceValue(func() int64 {
	limit := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil && bytes > 0 {
			limit = min(limit, bytes)
		}
	}
	return int64(limit / 4 * 3)
})

// input is a model with its evidence applied.
type input struct {
	*format.File
	factors  int // in the file; one more follows for each observation
	observed int
	// For a part of a split: its labellings, the best of the root, and I/N.
	part     taut.Part
	start    []int
	partName string
	missing  []string // for a merge: the parts with no result
	// errors returns the part of a labelling that is wrong, if the truth is known.
	errors func(labels []int) float64
}

func (in *inputFlags) read() (*input, error) {
	var (
		file *format.File
		err  error
	)
	if in.model == standardStream {
		file, err = format.Read(in.stdin, "stdin", in.options)
	} else {
		prepareHeap(in.model, in.options.MemoryLimit)
		file, err = format.ReadFile(in.model, in.options)
	}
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
	needed := int64(0)
	for _, seen := range evidence { // each becomes a table, which is copied once
		needed += 16 * int64(file.Model.Labels(seen.Variable))
	}
	if needed > in.options.MemoryLimit {
		return nil, fmt.Errorf("%s: the evidence needs %s, which is past the memory limit", in.evidence, humanize.IBytes(uint64(needed)))
	}
	file.Model, err = file.Model.Given(evidence)
	return loaded, err
}

func (in *inputFlags) readLabels(path string, loaded *input) ([]int, error) {
	if path == standardStream {
		return format.ReadLabels(in.stdin, "stdin", loaded.File)
	}
	return format.ReadLabelsFile(path, loaded.File)
}

// byteSize is a flag that takes a size with a unit.
type byteSize int64

func (b *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < 1e6 || bytes > math.MaxInt64 {
		return errors.New("needed a size of 1MB or more, with its unit, such as 500MB or 8GiB")
	}
	*b = byteSize(bytes)
	return nil
}

func (b *byteSize) String() string {
	if *b == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*b))
}

func (b *byteSize) Type() string { return "SIZE" }
