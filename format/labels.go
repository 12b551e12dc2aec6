package format

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// nextSolution separates the solutions of a UAI result file.
const nextSolution = "-BEGIN-"

// ReadLabels reads a labelling of the file's model. It may be taut's JSON, a .npy file, a UAI
// result of any edition, whose last solution counts, or a toulbar2 solution: one
// token per variable, each an index, a label's name, a spin or variable=label.
func ReadLabels(input io.Reader, name string, file *File) ([]int, error) {
	buffered := bufio.NewReader(input)
	if head, _ := buffered.Peek(len(npyMagic)); string(head) == npyMagic {
		var r arrays
		whole, err := io.ReadAll(io.LimitReader(buffered, 1<<16+8*int64(file.Model.Variables())))
		r.fail(err)
		if labels := r.labels(whole, file); r.err == nil {
			return labels, nil
		}
		return nil, &Error{File: name, Problem: r.err.Error()}
	}
	r := &labelReader{scanner: newScanner(buffered, name), file: file, model: file.Model}
	var labels []int
	if r.peek() == '{' {
		labels = r.readJSON()
	} else {
		labels = r.interpret(r.readTokens())
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return labels, nil
}

// ReadLabelsFile is [ReadLabels] for the file at path.
func ReadLabelsFile(path string, file *File) ([]int, error) {
	return fromFile(path, func(r io.Reader) ([]int, error) { return ReadLabels(r, path, file) })
}

type labelReader struct {
	*scanner
	file     *File
	model    *mrf.Model
	variable map[string]int // by name; made on demand
}

type placedToken struct {
	text string
	line int
}

func (r *labelReader) readJSON() []int {
	text, line := r.rest()
	lineAt := func(offset int64) int { return line + bytes.Count(text[:min(int(offset), len(text))], r.lineEnd) }
	var result struct{ Labels []*float64 }
	err := json.Unmarshal(text, &result)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		r.failAt(lineAt(syntax.Offset), "needed a JSON object, but found: %v", err)
	} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		r.failAt(lineAt(kind.Offset), `found a JSON %s, but needed "labels" to be a list of whole numbers`, kind.Value)
	}
	if result.Labels == nil || slices.Contains(result.Labels, nil) {
		r.failAt(0, `the JSON holds no labelling: "labels" is missing or null`)
		return nil
	}
	labels := make([]int, len(result.Labels))
	for v, label := range result.Labels {
		if labels[v] = int(*label); float64(labels[v]) != *label {
			r.failAt(0, "found the label %v for variable %d, but needed a whole number", *label, v)
		}
	}
	if err := r.model.Check(labels); err != nil {
		r.failAt(0, "%v", err)
	}
	return labels
}

// readTokens returns a token for each variable.
func (r *labelReader) readTokens() []placedToken {
	n, count := r.model.Variables(), 0
	var tokens []placedToken
	task := ""
	for token := r.token(); token != ""; token = r.token() {
		switch upper := strings.ToUpper(token); {
		case count == 0 && task == "" && r.isTask(token, upper):
			task = strings.Clone(upper)
			if task != "MPE" && task != "MAP" {
				r.failf("found the result of a %s task, but needed that of MPE or MAP", task)
			}
		case task != "" && upper == nextSolution:
			tokens, count = tokens[:0], 0
		case task != "" && count > n && (upper == "L" || upper == "U"):
		default:
			if count++; count <= n+2 {
				tokens = append(tokens, placedToken{strings.Clone(token), r.line()})
			}
		}
	}
	if task == "" {
		if count != n {
			r.failf("found %d labels, but the model has %d variables", count, n)
		}
		return tokens
	}
	if count == n+2 && tokens[0].text == "1" { // the count of samples, before 2014
		tokens, count = tokens[1:], count-1
	}
	if count != n+1 || tokens[0].text != strconv.Itoa(n) {
		r.failf("found %d numbers in the solution, but needed the count %d and then as many labels", count, n)
		return nil
	}
	return tokens[1:]
}

// isTask reports whether the first token is a UAI task, and not a label's name.
func (r *labelReader) isTask(token, upper string) bool {
	return slices.Contains([]string{"MPE", "MAP", "PR", "MAR", "BEL", "MLC", "MMAP"}, upper) &&
		(r.model.Variables() == 0 || !slices.Contains(r.model.LabelNames(0), token))
}

func (r *labelReader) interpret(tokens []placedToken) []int {
	// A bare 1 is an index, unless other spins have signs.
	spins := r.file.Spins != nil && slices.ContainsFunc(tokens, func(t placedToken) bool {
		return strings.HasSuffix(t.text, "-1") || strings.HasSuffix(t.text, "+1")
	})
	labels := slices.Repeat([]int{-1}, len(tokens))
	for v, token := range tokens {
		if r.err != nil {
			return nil
		}
		text := token.text
		if !slices.Contains(r.model.LabelNames(v), text) {
			if name, value, isPair := strings.Cut(text, "="); isPair {
				v, text = r.findVariable(name, token.line), value
			}
		}
		if labels[v] >= 0 {
			r.failAt(token.line, "found a second label for variable %s", r.file.VariableName(v))
		}
		labels[v] = r.findLabel(v, text, spins, token.line)
	}
	return labels
}

func (r *labelReader) findVariable(name string, line int) int {
	if r.variable == nil {
		r.variable = make(map[string]int, r.model.Variables())
		for v := range r.model.Variables() {
			r.variable[r.file.VariableName(v)] = v
		}
	}
	v, known := r.variable[name]
	if !known {
		r.failAt(line, "found the variable %s, but the model has none of that name", describe(name))
	}
	return v
}

func (r *labelReader) findLabel(v int, text string, spin bool, line int) int {
	if label := slices.Index(r.model.LabelNames(v), text); label >= 0 {
		return label
	}
	// toulbar2 calls labels that have no name v0, v1 and so on.
	if r.model.LabelNames(v) == nil {
		text = strings.TrimPrefix(text, "v")
	}
	label, err := strconv.Atoi(text)
	if spin {
		if label = slices.Index(r.file.Spins, label); label < 0 {
			r.failAt(line, "found %s, but needed a spin, +1 or -1, for variable %d", describe(text), v)
		}
	} else if err != nil {
		r.failAt(line, "found %s, but needed a label of variable %s", describe(text), r.file.VariableName(v))
	}
	if err := r.model.CheckObservation(mrf.Observation{Variable: v, Label: label}); err != nil {
		r.failAt(line, "%v", err)
	}
	return label
}

// VariableName returns the name of v, or x and its index if it has none.
func (f *File) VariableName(v int) string {
	if name := f.Model.Name(v); name != "" {
		return name
	}
	return "x" + strconv.Itoa(v)
}

// WriteLabels writes a labelling as a UAI result file, in the layout of 2022.
func WriteLabels(w io.Writer, labels []int) error {
	text := strconv.AppendInt([]byte("MPE\n"), int64(len(labels)), 10)
	for _, label := range labels {
		text = strconv.AppendInt(append(text, ' '), int64(label), 10)
	}
	_, err := w.Write(append(text, '\n'))
	return err
}
