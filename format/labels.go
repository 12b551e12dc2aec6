package format

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// ReadLabels reads a labelling of the model: a UAI result file of any edition,
// whose last solution counts, or just one label per variable.
func ReadLabels(r io.Reader, name string, model *mrf.Model) ([]int, error) {
	s, n := newScanner(r, name), model.Variables()
	token := s.token()
	task := strings.ToUpper(token)
	isResult := task == "MPE" || task == "MAP"
	if slices.Contains([]string{"PR", "MAR", "BEL", "MLC", "MMAP"}, task) {
		s.failf("found the result of a %s task, but needed that of MPE or MAP", task)
	}
	if isResult {
		token = s.token()
	}
	var found []number
	for {
		found, token = s.numbers(token, the("a label"))
		if isResult && (token == "L" || token == "U") {
			token = s.token()
		}
		if !isResult || token != nextSolution {
			break
		}
		token = s.token()
	}
	if token != "" {
		s.failf("found %s, but needed a label", describe(token))
	}
	if isResult && len(found) == n+2 && found[0].value == 1 && found[1].value == n {
		found = found[1:]
	}
	switch {
	case isResult && (len(found) != n+1 || found[0].value != n):
		s.failf("found %d numbers in the solution, but needed the count %d and then as many labels", len(found), n)
	case isResult:
		found = found[1:]
	case len(found) != n:
		s.failf("found %d labels, but the model has %d variables", len(found), n)
	}
	labels := make([]int, n)
	for v := 0; v < n && s.err == nil; v++ {
		labels[v] = found[v].value
		if err := model.CheckObservation(mrf.Observation{Variable: v, Label: labels[v]}); err != nil {
			s.failAt(found[v].line, "%v", err)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return labels, nil
}

// ReadLabelsFile is [ReadLabels] for the file at path.
func ReadLabelsFile(path string, model *mrf.Model) ([]int, error) {
	return fromFile(path, func(r io.Reader) ([]int, error) { return ReadLabels(r, path, model) })
}

// nextSolution separates the solutions of a result file.
const nextSolution = "-BEGIN-"

// WriteLabels writes a labelling as a UAI result file, in the layout of 2022.
func WriteLabels(w io.Writer, labels []int) error {
	text := strconv.AppendInt([]byte("MPE\n"), int64(len(labels)), 10)
	for _, label := range labels {
		text = strconv.AppendInt(append(text, ' '), int64(label), 10)
	}
	_, err := w.Write(append(text, '\n'))
	return err
}
