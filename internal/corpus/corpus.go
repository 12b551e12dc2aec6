// Package corpus lists the benchmark models in the folder that TAUT_CORPUS names.
package corpus

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/mrf"
)

// Variable is the environment variable that holds the folder.
const Variable = "TAUT_CORPUS"

// Tolerance is the precision of the listed energies.
const Tolerance = 1e-4

// Entry is a model and what is known about it.
type Entry struct {
	Name    string // its path within the corpus
	Path    string
	Best    float64 // the lowest energy known
	Optimal bool    // whether Best is the optimum
	Prover  string  // the fastest peer setting known to prove it, if any
	// PeerEnergy and PeerBound are the best that any peer reached in 10 s, where they are listed.
	PeerEnergy, PeerBound float64
}

// Benchmarks returns the models of reference.tsv.
func Benchmarks(dir string) ([]Entry, error) { return list(dir, "", "reference.tsv", "best_energy") }

// FormatSamples returns the models of formats/expected.tsv.
func FormatSamples(dir string) ([]Entry, error) {
	return list(dir, "formats", "expected.tsv", "optimum")
}

func list(dir, folder, table, energyColumn string) ([]Entry, error) {
	file, err := os.Open(filepath.Join(dir, folder, table))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, errors.Join(fmt.Errorf("%s is not a table", file.Name()), err)
	}
	var entries []Entry
	for _, row := range rows[1:] {
		cell := func(column string) string {
			if i := slices.Index(rows[0], column); i >= 0 {
				return row[i]
			}
			return ""
		}
		best, err := strconv.ParseFloat(cell(energyColumn), 64)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		name := filepath.Join(folder, cell("file"))
		if cell("field") == "objective" {
			file, err := format.ReadFile(filepath.Join(dir, name), format.Options{})
			if err != nil {
				return nil, err
			}
			best = file.Objective(best) // which is its own inverse
		}
		peerEnergy, _ := strconv.ParseFloat(cell("peer_energy"), 64)
		peerBound, _ := strconv.ParseFloat(cell("peer_bound"), 64)
		entries = append(entries, Entry{name, filepath.Join(dir, name), best, cell("optimal") != "unknown", cell("prover"), peerEnergy, peerBound})
	}
	return entries, nil
}

// Load reads the model, with the evidence beside it.
func (e Entry) Load() (*mrf.Model, error) {
	file, err := format.ReadFile(e.Path, format.Options{})
	if err != nil {
		return nil, err
	}
	path := format.FindEvidence(e.Path)
	if path == "" {
		return file.Model, nil
	}
	evidence, err := format.ReadEvidenceFile(path, file.Model, 0)
	if err != nil {
		return nil, err
	}
	return file.Model.Given(evidence)
}
