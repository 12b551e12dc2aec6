// Package format reads and writes models, evidence and labellings.
//
// Any input may be compressed with gzip, xz, zstd or bzip2. Its text may have a
// byte-order mark, any line ends and spacing, and comments from # to the end of
// a line. A fault in it is reported as an [*Error].
package format

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// Format names a file format for models.
type Format string

// The formats, with their suffixes.
const (
	UAI    Format = "uai"    // .uai: probabilities or potentials
	LG     Format = "lg"     // .LG: UAI's layout with natural logs
	WCSP   Format = "wcsp"   // .wcsp: toulbar2's lists of tuples
	CFN    Format = "cfn"    // .cfn: toulbar2's cost function networks
	MaxCut Format = "maxcut" // .mc: an edge list, as in the G-set
	QPBO   Format = "qpbo"   // .qpbo: toulbar2's QUBO and Ising models
	BiqMac Format = "biqmac" // .sparse: the Biq Mac library's QUBO
	QUBO   Format = "qubo"   // .qubo: qbsolv's
	COO    Format = "coo"    // .coo: dimod's QUBO and Ising models
	NPZ    Format = "npz"    // .npz: NumPy arrays, which can only be read
	LP     Format = "lp"     // .lp: an integer program, which can only be written
)

// codec is all that is particular to a format.
type codec struct {
	format Format
	suffix string
	read   func(*reader) // nil if it is not read as text
	// prepare checks that the format can hold the model, and returns what writes it. It may be nil.
	prepare func(*writer) (emit func(), err error)
}

func codecs() []codec {
	return []codec{
		{UAI, ".uai", readUAI, prepareUAI},
		{LG, ".LG", readUAI, prepareUAI},
		{WCSP, ".wcsp", readWCSP, prepareWCSP},
		{CFN, ".cfn", readCFN, prepareCFN},
		{MaxCut, ".mc", readMaxCut, prepareMaxCut},
		{QPBO, ".qpbo", readQPBO, prepareQPBO},
		{BiqMac, ".sparse", readBiqMac, prepareBiqMac},
		{QUBO, ".qubo", readQUBO, prepareQUBO},
		{COO, ".coo", readCOO, prepareCOO},
		{NPZ, ".npz", nil, nil},
		{LP, ".lp", nil, prepareLP},
	}
}

func (f Format) codec() (codec, error) {
	var names []string
	for _, c := range codecs() {
		if strings.EqualFold(string(f), string(c.format)) {
			return c, nil
		}
		names = append(names, string(c.format))
	}
	return codec{}, fmt.Errorf("unknown format %q: choose one of %s", string(f), strings.Join(names, ", "))
}

// Check returns an error unless f is a known format, in any letter case.
func (f Format) Check() error {
	_, err := f.codec()
	return err
}

// Of returns the format that a file's suffix stands for, in any letter case and
// before that of a compression.
func Of(path string) (Format, error) {
	for _, c := range codecs() {
		if strings.EqualFold(filepath.Ext(uncompressedName(path)), c.suffix) {
			return c.format, nil
		}
	}
	if err := refuseQuery(path); err != nil {
		return "", err
	}
	return "", &Error{File: path, Problem: `the name does not say what the file holds, so name its format:
  uai, lg     UAI tables of probabilities, or of their logs
  wcsp, cfn   toulbar2's cost function networks
  npz         NumPy arrays, as numpy.savez writes them
  maxcut      "n m", then edges "i j weight" from 1, as in the G-set; the cut is maximised
  biqmac      "n m", then "i j q" from 1; x'Qx is minimised, with Q symmetric
  qpbo        as biqmac, but -n means spins and -m maximises
  qubo, coo   qbsolv's and dimod's "i j q" from 0; each term counts once`}
}

func refuseQuery(path string) error {
	if slices.Contains([]string{".query", ".mmap"}, strings.ToLower(filepath.Ext(uncompressedName(path)))) {
		return &Error{File: path, Problem: "marginal MAP queries are not supported: taut labels every variable (MPE)"}
	}
	return nil
}

// Error is a fault in a file.
type Error struct {
	File    string
	Line    int // from 1; 0 if the fault is not on one line
	Problem string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
}

// Options says how to read a model. The zero value suits standard files.
type Options struct {
	// Format overrides the one that the name's suffix stands for.
	Format Format
	// FirstFastest reads UAI tables with the first variable of the scope changing
	// fastest, as pgmpy writes Bayesian networks.
	FirstFastest bool
	// Vartype is "binary" or "spin", for a COO file that does not say.
	Vartype string
	// MemoryLimit is the most bytes that the model may take up; 0 means no limit.
	MemoryLimit int64
}

// Check returns an error if the options are invalid for any file.
func (o *Options) Check() error {
	if o.Vartype != "" && !strings.EqualFold(o.Vartype, "binary") && !strings.EqualFold(o.Vartype, "spin") {
		return fmt.Errorf("unknown vartype %q: choose binary or spin", o.Vartype)
	}
	if o.Format != "" {
		return o.Format.Check()
	}
	return nil
}

// File is a model as a file gave it. The model's energy is always minimised.
type File struct {
	Model  *mrf.Model
	Format Format
	// Maximise says that the file's objective is minus the energy.
	Maximise bool
	// Spins gives the spin, +1 or −1, that each of the two labels stands for. It is
	// nil unless the variables are spins.
	Spins []int
	// Shape is that of the grid that the variables fill, the last axis fastest; or nil.
	Shape    []int
	Warnings []string // on what is legal, but perhaps not meant
}

// Objective converts an energy to the file's own direction and units: the natural
// log of the product for UAI and LG, and the weight of the cut for max-cut.
func (f *File) Objective(energy float64) float64 {
	if f.Maximise {
		return 0 - energy
	}
	return energy
}

// Read reads a model. The name goes in errors, and its suffix gives the format.
func Read(input io.Reader, name string, options Options) (*File, error) {
	err := options.Check()
	if err == nil && options.Format == "" {
		options.Format, err = Of(name)
	}
	if err != nil {
		return nil, err
	}
	c, _ := options.Format.codec()
	if c.format == LP {
		return nil, &Error{File: name, Problem: fmt.Sprintf("the %s format can be written, but not read", c.format)}
	}
	if options.Vartype != "" && c.format != COO || options.FirstFastest && c.format != UAI && c.format != LG {
		return nil, &Error{File: name, Problem: fmt.Sprintf(
			"the format is %s, but --vartype is only for coo, and --first-fastest for uai and lg", c.format)}
	}
	if c.format == NPZ {
		return readNPZ(input, name, options)
	}
	r := &reader{scanner: newScanner(input, name), options: options, file: File{Format: c.format}}
	c.read(r)
	if err := r.finish(); err != nil {
		return nil, err
	}
	file := r.file
	return &file, nil
}

// ReadFile is [Read] for the file at path. It does not look for evidence.
func ReadFile(path string, options Options) (*File, error) {
	return fromFile(path, func(r io.Reader) (*File, error) { return Read(r, path, options) })
}

func fromFile[T any](path string, read func(io.Reader) (T, error)) (none T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	return read(file)
}
