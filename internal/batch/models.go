// Package batch finds the models of a batch, and keeps their results in a folder.
package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/format"
)

// Model is a file to solve.
type Model struct {
	Path string
	Name string // its path within the folder that was given, or else its last element
	flat string // that with no slashes
	// clashes is true if another model's result would have the same name.
	clashes bool
}

// Find lists the files, and the models in the folders and below, in the order of their names. A
// folder's models are the files that isModel accepts, but for hidden ones and those among the results.
func Find(paths []string, results string, isModel func(path string) bool) (models []Model, err error) {
	skipped, _ := os.Stat(results)
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			models = append(models, Model{Path: root, Name: filepath.Base(root)})
			continue
		}
		err = errors.Join(err, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(root, name)
			info, _ := os.Stat(path)
			switch isHidden := name != "." && strings.HasPrefix(entry.Name(), "."); {
			case name == ".":
				return err
			case entry.IsDir() && (isHidden || os.SameFile(info, skipped)):
				return fs.SkipDir
			case entry.Type()&fs.ModeSymlink != 0 && info != nil && info.IsDir(), isHidden:
			case err != nil || !entry.IsDir() && isModel(path): // a folder that cannot be read fails as a model does
				models = append(models, Model{Path: path, Name: name})
			}
			return nil
		}))
	}
	seen, counts := map[string]bool{}, map[string]int{}
	models = slices.DeleteFunc(models, func(m Model) bool {
		path, _ := filepath.Abs(m.Path)
		defer func() { seen[path] = true }()
		return seen[path]
	})
	for i, m := range models {
		models[i].flat = strings.ReplaceAll(m.Name, "/", "__")
		counts[strings.ToLower(models[i].flat)]++
	}
	for i, m := range models {
		if models[i].clashes = counts[strings.ToLower(m.flat)] > 1; models[i].clashes {
			models[i].Name = filepath.ToSlash(m.Path)
		}
	}
	slices.SortStableFunc(models, func(a, b Model) int { return strings.Compare(a.Name, b.Name) })
	return models, err
}

// Digest returns the SHA-256 of a file, or "" for no file.
func Digest(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file that can be read twice", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}

// IsPart reports whether the file is a part of a split.
func IsPart(path string) bool { return strings.EqualFold(filepath.Ext(path), ".part") }

// Digests returns those of the model, and of the evidence beside it unless that is ignored.
func (m Model) Digests(withEvidence bool) (model, evidence string, err error) {
	if model, err = Digest(m.Path); err == nil && IsPart(m.Path) { // merge knows it by what it says
		var text []byte
		text, err = ReadText(m.Path)
		model = DigestJSON(text)
	}
	if err == nil && withEvidence {
		evidence, err = Digest(format.FindEvidence(m.Path))
	}
	return model, evidence, err
}

// Shard is every Count-th model, from the Index-th. The zero value is all of them.
type Shard struct{ Index, Count int }

// ParseShard reads I/N. Shards count from 1 or from 0, so 0/N is N/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, err := strconv.Atoi(index)
	n, otherErr := strconv.Atoi(count)
	if err != nil || otherErr != nil || n < 1 || i < 0 || i > n {
		return Shard{}, fmt.Errorf("the shard is %q, but must be I/N with I from 1 to N", text)
	}
	return Shard{(i+n-1)%n + 1, n}, nil
}

// SlurmShard returns the shard of a task in a job array, or the zero value outside one.
func SlurmShard(getenv func(string) string) (Shard, error) {
	number := func(name string) int {
		n, _ := strconv.Atoi(getenv("SLURM_ARRAY_TASK_" + name))
		return n
	}
	if getenv("SLURM_ARRAY_TASK_ID") == "" {
		return Shard{}, nil
	}
	count, low, step := number("COUNT"), number("MIN"), max(1, number("STEP"))
	if index := (number("ID") - low) / step; index >= 0 && index < count && (getenv("SLURM_ARRAY_TASK_MAX") == "" || number("MAX") == low+step*(count-1)) {
		return Shard{index + 1, count}, nil
	}
	return Shard{}, errors.New("the job array's tasks are not evenly numbered, so give --shard I/N")
}

// Of returns the shard's models.
func (s Shard) Of(models []Model) (own []Model) {
	for i := max(0, s.Index-1); i < len(models); i += max(1, s.Count) {
		own = append(own, models[i])
	}
	return own
}
