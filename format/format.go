// Package format reads and writes models, evidence and labellings.
//
// Text may have a byte-order mark, any line ends and spacing, and comments from
// # to the end of a line. A fault in it is reported as an [*Error].
package format

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// Format names a file format for models.
type Format string

// The formats. Each is also its files' suffix, in any letter case.
const (
	UAI Format = "uai" // entries are probabilities or potentials; cost = −ln entry
	LG  Format = "lg"  // UAI's layout with natural logs; cost = −entry
)

// Of returns the format that a file's suffix stands for.
func Of(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format.Check() != nil {
		return "", &Error{File: path, Problem: "the suffix does not say what the file holds: " +
			"it must be .uai (probabilities) or .LG (their logs), unless the format is named"}
	}
	return format, nil
}

// Check returns an error unless f is a known format.
func (f Format) Check() error {
	if f != UAI && f != LG {
		return fmt.Errorf("unknown format %q: choose %s or %s", string(f), UAI, LG)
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
}

// File is a model as a file gave it.
type File struct {
	Model    *mrf.Model
	Format   Format
	Warnings []string // on what is legal, but perhaps not meant
}

// Objective converts an energy to the file's own direction and units. For UAI
// and LG that is the natural log of the product, to be maximised.
func (f *File) Objective(energy float64) float64 { return 0 - energy }

// Read reads a model. The name goes in errors, and its suffix gives the format.
func Read(r io.Reader, name string, options Options) (*File, error) {
	if options.Format == "" {
		var err error
		if options.Format, err = Of(name); err != nil {
			return nil, err
		}
	}
	if err := options.Format.Check(); err != nil {
		return nil, err
	}
	return readUAI(newScanner(r, name), options)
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
