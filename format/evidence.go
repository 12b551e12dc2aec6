package format

import (
	"fmt"
	"io"
	"math"
	"os"

	"github.com/taut-mrf/taut/mrf"
)

// number is a whole number, and where it stood.
type number struct{ value, line int }

// ReadEvidence reads a UAI evidence file for the model, in either layout: one
// list of observations, or a count of samples and a list for each. If it has
// several samples, sample picks one, counting from 1; otherwise it may be 0.
func ReadEvidence(r io.Reader, name string, model *mrf.Model, sample int) ([]mrf.Observation, error) {
	if err := refuseQuery(name); err != nil {
		return nil, err
	}
	s := newScanner(r, name)
	var tokens []number
	for s.peek() != 0 {
		tokens = append(tokens, number{s.integer(the("a count, variable or label"), 0, math.MaxInt32), s.line()})
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	samples, err := evidenceSamples(tokens, model)
	if err != nil {
		err.File = name
		return nil, err
	}
	if sample == 0 && len(samples) > 1 {
		return nil, &Error{File: name, Problem: fmt.Sprintf("it holds %d samples: choose one with --evidence-sample", len(samples))}
	}
	if sample < 0 || sample > len(samples) {
		return nil, &Error{File: name, Problem: fmt.Sprintf("it has no sample %d, only %d", sample, len(samples))}
	}
	return samples[max(sample, 1)-1], nil
}

// FindEvidence returns the evidence file beside a model, or "" if there is none.
// Its name is the model's, with or without the compression's suffix, plus .evid,
// and it may be compressed itself.
func FindEvidence(model string) string {
	paths := []string{model + ".evid", uncompressedName(model) + ".evid"}
	for _, c := range compressions() {
		paths = append(paths, paths[1]+c.suffix)
	}
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return ""
}

// ReadEvidenceFile is [ReadEvidence] for the file at path.
func ReadEvidenceFile(path string, model *mrf.Model, sample int) ([]mrf.Observation, error) {
	return fromFile(path, func(r io.Reader) ([]mrf.Observation, error) { return ReadEvidence(r, path, model, sample) })
}

// evidenceSamples tells the layouts apart by which fits the numbers and the
// model. If both do, the lines decide.
func evidenceSamples(tokens []number, model *mrf.Model) ([][]mrf.Observation, *Error) {
	if len(tokens) == 0 {
		return [][]mrf.Observation{nil}, nil
	}
	single, singleFits := splitSamples(tokens, 1)
	several, severalFit := splitSamples(tokens[1:], tokens[0].value)
	severalFit = severalFit && len(several) > 0
	if !singleFits && !severalFit {
		return nil, &Error{Line: tokens[len(tokens)-1].line, Problem: fmt.Sprintf(
			"found %d numbers after the count, but needed %d pairs of variable and label, or as many samples",
			len(tokens)-1, tokens[0].value)}
	}
	asSingle, singleErr := observe(single, model)
	asSeveral, severalErr := observe(several, model)
	switch {
	case !severalFit:
		return asSingle, singleErr
	case !singleFits, severalErr == nil && (singleErr != nil || lineEach(several, tokens[0].line)):
		return asSeveral, severalErr
	}
	return asSingle, singleErr
}

// splitSamples cuts tokens into the given number of lists, each a count and then
// as many pairs.
func splitSamples(tokens []number, count int) (samples [][]number, fits bool) {
	for range count {
		if len(tokens) == 0 || tokens[0].value > (len(tokens)-1)/2 {
			return nil, false
		}
		length := 1 + 2*tokens[0].value
		samples, tokens = append(samples, tokens[:length]), tokens[length:]
	}
	return samples, len(tokens) == 0
}

// lineEach reports whether each sample has a line to itself, after the given one.
func lineEach(samples [][]number, line int) bool {
	for _, sample := range samples {
		if sample[0].line == line || sample[0].line != sample[len(sample)-1].line {
			return false
		}
		line = sample[0].line
	}
	return true
}

func observe(samples [][]number, model *mrf.Model) ([][]mrf.Observation, *Error) {
	observed := make([][]mrf.Observation, len(samples))
	for i, sample := range samples {
		labelOf := map[int]int{}
		for j := 1; j < len(sample); j += 2 {
			seen := mrf.Observation{Variable: sample[j].value, Label: sample[j+1].value}
			if err := model.CheckObservation(seen); err != nil {
				return nil, &Error{Line: sample[j].line, Problem: err.Error()}
			}
			switch label, repeated := labelOf[seen.Variable]; {
			case !repeated:
				labelOf[seen.Variable], observed[i] = seen.Label, append(observed[i], seen)
			case label != seen.Label:
				return nil, &Error{Line: sample[j].line, Problem: fmt.Sprintf(
					"variable %d is observed as both %d and %d", seen.Variable, label, seen.Label)}
			}
		}
	}
	return observed, nil
}
