package batch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Version is that of the stored results, and of the files of a split.
const Version = 1

// Failed is the status of a model that could not be solved.
const Failed = "error"

// Header says what a result is for. In its file it comes before the fields of the report.
type Header struct {
	Version  int      `json:"version"`
	Model    string   `json:"model"`
	Source   string   `json:"source"` // the model's path from the folder of results
	Digest   string   `json:"model_sha256"`
	Evidence string   `json:"evidence_sha256,omitempty"`
	Options  []string `json:"options"`
	Warnings []string `json:"warnings,omitempty"`
}

// Result is what a summary needs of a stored result.
type Result struct {
	Header
	Status     string      `json:"status"`
	Error      string      `json:"error"`
	Energy     json.Number `json:"energy"`
	Bound      json.Number `json:"bound"`
	Gap        json.Number `json:"gap"`
	Objective  json.Number `json:"objective"`
	Seconds    float64     `json:"seconds"`
	Iterations int         `json:"iterations"`
	StoppedBy  string      `json:"stopped_by"`
}

// IsFor reports whether a stored result, which may be nil, solves the same model and evidence.
func (r *Result) IsFor(h Header) bool {
	return r != nil && r.Status != "" && r.Status != Failed && r.Digest == h.Digest && r.Evidence == h.Evidence
}

// Answers reports whether it also had the same options.
func (r *Result) Answers(h Header) bool { return r.IsFor(h) && slices.Equal(r.Options, h.Options) }

// Encode joins a header and a report, which is a JSON object.
func Encode(h Header, report []byte) []byte {
	text, _ := json.Marshal(h)
	return slices.Concat(text[:len(text)-1], []byte(","), report[1:])
}

// Load returns nil for a file that is missing, or is no longer JSON. One that this version did not
// write is an error, so that it is never replaced.
func Load(path string) (*Result, error) {
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !json.Valid(text) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var r Result
	if err := Decode(path, text, &r, &r.Version, "batch"); err != nil {
		return nil, err
	}
	return &r, nil
}

// Place returns the file for a model's result in a folder, and what is there now. If another
// model that still exists has its name, the name also gets a hash of its source.
func Place(folder string, m Model, h Header) (path string, stored *Result, err error) {
	const longest = 200
	name := m.flat
	if path = filepath.Join(folder, name+".json"); len(name) <= longest {
		stored, err = Load(path)
		if stored != nil && stored.Source == h.Source || !m.clashes && (stored == nil || stored.IsFor(h) || !exists(filepath.Join(folder, stored.Source))) {
			return path, stored, err
		}
	}
	name = filepath.Base(m.Path)
	path = filepath.Join(folder, fmt.Sprintf("%.48s-%.6x.json", name, sha256.Sum256([]byte(h.Source))))
	stored, err = Load(path)
	return path, stored, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Source returns the way from the folder to a model, which stays the same if both are moved together.
func Source(folder, model string) string {
	folder, _ = filepath.Abs(folder)
	model, _ = filepath.Abs(model)
	if relative, err := filepath.Rel(folder, model); err == nil {
		model = relative
	}
	return string([]rune(filepath.ToSlash(model))) // as it comes back from JSON
}
